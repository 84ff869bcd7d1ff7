/* What dpkg, conda and pip have in common: an installed package, and the files that it put here. */
#pragma once

#include "table/usage.h"

typedef struct Installed Installed;

struct Installed {
    Software *software;
    char *record; /* the file that lists its files */
    gint64 time;  /* when that was written */
    GChecksumType digest_type;
    GHashTable *digests; /* {a file's name in the record: its digest in hex} */
    /* Adds to `digests`, once a file is suspected. NULL after that. */
    void (*read_digests)(Installed *package);
};

typedef struct {
    Installed *package;
    char name[]; /* as the record has it */
} InstalledFile;

/* The name and version may be any bytes. */
Installed *installed_new(Origin origin, const char *name, const char *version, const char *record);
void installed_free(Installed *package);
/* For g_free. */
InstalledFile *installed_file_new(Installed *package, const char *name);
bool installed_file_is_edited(const InstalledFile *file, const char *path);

/* With a NUL after it. NULL unless it is a regular file of a sane size, so a pipe cannot block. */
char *metadata_read(const char *path, size_t *length);
/* Ends the line at `*rest`, without any CR, and moves on. NULL at the end, or for no text. */
char *metadata_next_line(char **rest);
/* A trimmed copy that is fit to store and show. NULL if that would be empty. */
char *metadata_text(const char *text);
