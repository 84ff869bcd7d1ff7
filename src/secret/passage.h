/* The text that is searched for secrets, and what is found in it. */
#pragma once

#include "secret/names.h"

/* What a shell makes of each character of a command, once its quotes are gone. */
enum { MARK_QUOTED = 1, MARK_BREAK = 2, MARK_EXPANDS = 4, MARK_OPENS_QUOTE = 8 };

typedef struct {
    const char *data;
    size_t length;
    const guint8 *marks; /* NULL unless it is a command */
    bool evident_only;   /* tokens' shapes, keys and URLs: in code, names say little */
} Passage;

typedef struct {
    size_t start, end;
    const char *name; /* what called it a secret; NULL for a placeholder */
    size_t name_length;
    Secrecy secrecy; /* the value has yet to be judged by this, unless it is SECRECY_NONE */
} Sighting;

/* True passes over the rest of it. */
typedef bool SightingVisitor(const Sighting *sighting, void *data);
