/* What a harness printed, line by line and word by word, without colours or a CI log's times. */
#pragma once

#include "import/importer.h"

typedef struct {
    const char *next, *end;
    long number;
    bool terminated;  /* whether a line end follows it */
    bool indented;    /* whether it started with a blank */
    GString *text;    /* trimmed */
    GPtrArray *words; /* into `cut` */
    GString *cut;
} Lines;

Lines lines_of(const ImportInput *input);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)
bool lines_next(Lines *lines);

/* A negative place counts from the end. "" if there is no such word. */
const char *lines_word(const Lines *lines, int place);
/* A copy of the line from one word up to, but not including, another. */
char *lines_between(const Lines *lines, int first, int end);
/* The first place of a word, or -1. */
int lines_find(const Lines *lines, const char *word);
/* Whether it is three or more of this character, and nothing else. */
bool lines_is_rule(const Lines *lines, char character);

static inline int lines_count(const Lines *lines)
{
    return (int)lines->words->len;
}

/* Whether a line that has the marker passes the test. The others are not even split. */
bool lines_any(const ImportInput *input, const char *marker, bool (*test)(const Lines *lines));
/* For a format's find_in_output: all the output as UTF-8 if it has one of the markers; or NULL. */
char *output_with(const char *output, size_t length, const char *const *markers);

/* NaN unless the whole word is a number. Commas may set thousands apart. */
double word_number(const char *word);
bool word_is_count(const char *word);
