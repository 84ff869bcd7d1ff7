#pragma once

#include "base/error.h"

/* How a NUL character is held inside a C string. */
#define TEXT_NUL "\xc0\x80"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define AS_WORDS(vector) ((const char *const *)(vector))

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* Unicode's composed form, so that é is one label however it was typed. */
char *text_compose(const char *text);
bool text_is_empty(const char *text);
/* What follows the prefix, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Splits at any of the separators, trims the pieces and drops empty ones. */
GStrv text_split(const char *text, const char *separators);
/* Splits at commas, of which \, is none. Empty pieces are kept. */
GStrv text_split_list(const char *text);
bool text_to_number(const char *text, double *value);
/* Skips a byte-order mark and converts UTF-16, in which case *converted owns the new text. */
bool text_decode(const char **text, size_t *length, char **converted, GError **err);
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
