/* What the readers of cues share: the state of a scan, and where a value ends. */
#pragma once

#include <string.h>

#include "secret/passage.h"

#define MOST_CUES 128
#define LONGEST_INNER_VALUE 128

typedef struct {
    const Passage *passage;
    SightingVisitor *visit; /* NULL: the scan only asks whether there may be any */
    void *data;
    bool suspects;
    /* So that the time stays linear where cues follow each other without a break: */
    size_t rejected_until; /* the end of the last value that was no secret */
    size_t no_token_until[MOST_CUES];
} Scan;

typedef struct Cue Cue;
/* Returns where the scan goes on; it never goes back. */
typedef size_t Reader(Scan *scan, const Cue *cue, size_t at);

/* A few letters that every secret of some kind has in it or before it. */
struct Cue {
    const char *text;
    Reader *read;
    const void *detail;
    bool any_case;
    guint8 next; /* another with the same hash, counted from 1 */
};

static inline char char_at(const Scan *scan, size_t at)
{
    return at < scan->passage->length ? scan->passage->data[at] : '\0';
}

static inline bool is_marked(const Scan *scan, size_t at, unsigned marks)
{
    return scan->passage->marks && at < scan->passage->length && scan->passage->marks[at] & marks;
}

static inline bool has_at(const Scan *scan, size_t at, const char *text)
{
    return at + strlen(text) <= scan->passage->length &&
           !g_ascii_strncasecmp(scan->passage->data + at, text, strlen(text));
}

static inline bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static inline bool is_in_name(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '-' || letter == '.';
}

static inline size_t after_blanks(const Scan *scan, size_t at)
{
    while (is_one_of(char_at(scan, at), " \t"))
        at++;
    return at;
}

/* Of ", ' or \"; 0 if there is none. */
static inline size_t quote_length(const Scan *scan, size_t at)
{
    size_t escapes = char_at(scan, at) == '\\';
    return is_one_of(char_at(scan, at + escapes), "\"'") ? escapes + 1 : 0;
}

/* How far a value goes. */
typedef enum { TO_BLANK, TO_LINE_END, TO_WORD_END } Reach;

size_t report(Scan *scan, Sighting sighting, size_t otherwise);
Sighting sighting_of(const char *name, Secrecy secrecy);
bool ends_value(const Scan *scan, size_t at, Reach reach);
/* The X of ${NAME:-X}, where the name starts at `name`. */
bool take_default(const Scan *scan, size_t name, Sighting *sighting);
/* Returns whether it was in quotes. */
bool take_value(const Scan *scan, size_t at, Reach reach, Sighting *sighting);
Reach reach_of(const Scan *scan, size_t name, size_t value);
