#include "base/words.h"

void words_add(GStrv *words, const char *word)
{
    guint count = *words ? g_strv_length(*words) : 0;

    *words = g_renew(char *, *words, count + 2);
    (*words)[count] = g_strdup(word);
    (*words)[count + 1] = NULL;
}

void words_add_format(GStrv *words, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    words_add(words, word);
}

void words_merge(GStrv *words, const char *const *more)
{
    WORDS_EACH (word, more)
        if (!words_have(*words, word))
            words_add(words, word);
}

bool words_have(GStrv words, const char *word)
{
    return words && g_strv_contains(AS_WORDS(words), word);
}

bool words_have_all(GStrv words, const char *const *wanted)
{
    WORDS_EACH (word, wanted)
        if (!words_have(words, word))
            return false;
    return true;
}
