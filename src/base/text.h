/* Strings, and lists of them. */
#pragma once

#include "base/error.h"

/* How a NUL character is held inside a C string. */
#define TEXT_NUL "\xc0\x80"

#define TEXT_BYTE_ORDER_MARK "\xef\xbb\xbf"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define AS_WORDS(vector) ((const char *const *)(vector))

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* Unicode's composed form, so that é is one label however it was typed. */
char *text_compose(const char *text);
bool text_is_empty(const char *text);
/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Everywhere in a text that the caller owns. */
void text_replace(char **text, const char *from, const char *to);
/* Splits at any of the separators, trims the pieces and drops empty ones. */
GStrv text_split(const char *text, const char *separators);
/* Splits at commas, of which \, is none. Empty pieces are kept. */
GStrv text_split_list(const char *text);
bool text_to_number(const char *text, double *value);
/*
 * Turns bytes in an encoding that iconv knows, by default UTF-8, into UTF-8 with no byte-order
 * mark. They have a NUL after them, and may be replaced. The error gives the line that is not text
 * in that encoding.
 */
bool text_decode(char **text, size_t *length, const char *encoding, GError **err);
/* Valid UTF-8 with no control characters, so that data cannot drive a terminal. */
char *text_printable(const char *text, bool keep_lines);
int text_width(const char *text);
/* Orders digits by value, so that v9 comes before v10. */
int text_compare_natural(const char *a, const char *b);
int text_pointer_compare(const void *a, const void *b);
/* " (did you mean X?)" for the closest of the choices, or "" if none is close. */
char *text_suggestion(const char *word, const char *prefix, const char *const *choices);
/* How many CPUs a list such as "0,2-3" has. */
int cpu_list_count(const char *list);
const char *text_plural(long count);

/* Adds a copy to a list, which is made if it is NULL, unless it has that text. */
void texts_add_unique(GPtrArray **texts, const char *text);
/* For a message: "a, b, c, and 7 more". The list may be NULL. */
char *texts_briefly(const GPtrArray *texts);
