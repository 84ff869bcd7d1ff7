/* Replaces any number of known texts in one quick pass. Where several fit, the longest does. */
#pragma once

#include "redact/filter.h"

typedef enum {
    AS_WORD = 1 << 0,     /* in any letter case */
    AS_VALUE = 1 << 1,    /* too short to hunt for: only as a whole value or line in a record */
    AS_PATH = 1 << 2,     /* wherever a path has it */
    AS_TOP_PATH = 1 << 3, /* one folder, such as /root: only where a path starts */
    AS_RELATIVE = 1 << 4, /* only as the first folders of a relative path */
    AS_SPARED = 1 << 5,   /* a word that stays, although it holds another */
    AS_DIGEST = 1 << 6,   /* a UID or a SHA-256, in text */
} Matching;

typedef struct Replacer Replacer;

Replacer *replacer_new(void);
void replacer_free(Replacer *replacer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replacer, replacer_free)

/* A text has at least two bytes. Its first stand-in is the one that counts. */
void replacer_add(Replacer *replacer, const char *text, const char *stand_in, Matching matching);
/* NULL if nothing changes. In binary data, each is overwritten by as many bytes. */
GString *replacer_apply(const Replacer *replacer, Text text);
/* Whether anything is found in one of these ways. */
bool replacer_finds(const Replacer *replacer, Text text, unsigned matchings);

/* Whether no letter or digit comes before this place; that of JSON's \n is none. */
bool text_starts_word(Text text, size_t at);
bool text_follows(Text text, size_t at, const char *before);
