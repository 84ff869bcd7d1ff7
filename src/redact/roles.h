/* Who wrote a repo's file, and for what. */
#pragma once

#include "base/error.h"

typedef enum {
    /* The user's: */
    FILE_OF_USER,
    FILE_DESCRIPTION, /* the meta.json of a program, a dataset and so on */
    FILE_KEPT,        /* an experiment's copy of a source or an input */
    /* ckx's: */
    FILE_OUTPUT, /* a run's stdout. It lies among the kept files, and only a header tells which */
    FILE_HEADER,
    FILE_JOURNAL,
    FILE_TRACE,
    FILE_OUTCOME,
    FILE_RECORD, /* any other: points, aliases, an experiment's description, an env */
    FILE_NAME,   /* no content, but a file's own path */
} FileRole;

/* `path` is from the repo's top. */
FileRole file_role(const char *path);

static inline bool role_is_users(FileRole role)
{
    return role <= FILE_KEPT;
}
