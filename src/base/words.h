/* Vectors of words that grow. NULL is an empty one. */
#pragma once

#include "base/text.h"

#define WORDS_EACH(word, words)                                                                    \
    for (char *(word), **word##_at = (char **)(words); word##_at && ((word) = *word##_at);         \
         word##_at++)

void words_add(GStrv *words, const char *word);
void words_add_format(GStrv *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds those that it lacks. */
void words_merge(GStrv *words, const char *const *more);
bool words_have(GStrv words, const char *word);
bool words_have_all(GStrv words, const char *const *wanted);
