/* The files that observed jobs have touched, and how. */
#pragma once

#include "base/fields.h"

typedef enum {
    ACCESS_READ = 1 << 0,
    ACCESS_WRITE = 1 << 1,
    ACCESS_STAT = 1 << 2, /* a build tool asked whether it is up to date */
    ACCESS_EXEC = 1 << 3,
    ACCESS_LOAD = 1 << 4,
    ACCESS_AS_CODE = 1 << 5,    /* read by something that runs or compiles files of its kind */
    ACCESS_AS_SCRIPT = 1 << 6,  /* an interpreter's first operand */
    ACCESS_BY_RUN = 1 << 7,     /* and not only by a build */
    ACCESS_PROCESSED = 1 << 8,  /* read by anything but a tool that takes any file as data */
    ACCESS_TESTED = 1 << 9,     /* a shell asked whether it is there */
    ACCESS_REWRITTEN = 1 << 10, /* written after it had been read */
} AccessKind;

typedef struct {
    char *path; /* absolute, as the job spelt it */
    int kinds;
} Access;
DECLARE_STRUCT(Access, access)

typedef struct {
    GPtrArray *files;      /* of Access */
    char *unseen;          /* why that may not be all */
    char *missing_preload; /* why something in the job's own LD_PRELOAD was not loaded */
    GHashTable *by_path;
    GPtrArray *lookups; /* borrowed: if it is set, it gains the paths of each EVENT_LOOKUP */
} Accesses;
DECLARE_STRUCT(Accesses, accesses)

void accesses_add(Accesses *accesses, const char *path, int kinds);
/* The first reason is kept. */
void accesses_miss(Accesses *accesses, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds the files of `more`, which may be NULL, each with these further kinds. */
void accesses_merge(Accesses *accesses, const Accesses *more, int kinds);
