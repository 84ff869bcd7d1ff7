/*
 * The observer runs inside other people's programs, where a sanitizer or another preloaded library
 * may have replaced libc's functions. So it has these few of its own, and makes its own system
 * calls.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline size_t string_length(const char *text)
{
    size_t length = 0;

    while (text[length])
        length++;
    return length;
}

/* Returns the end of the copy, where it has put a NUL. */
static inline char *string_copy(char *to, const char *text)
{
    while ((*to = *text++))
        to++;
    return to;
}

/* What follows the prefix, or NULL if the text does not start with it. */
static inline const char *string_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++) {
        if (*text++ != *prefix)
            return NULL;
    }
    return text;
}

static inline bool string_equal(const char *a, const char *b)
{
    const char *rest = string_after(a, b);
    return rest && !*rest;
}

static inline bool string_ends_in(const char *text, const char *end)
{
    size_t length = string_length(text), less = string_length(end);
    return length >= less && string_equal(text + length - less, end);
}

static inline const char *string_last_part(const char *path)
{
    const char *part = path;

    for (; *path; path++)
        part = *path == '/' ? path + 1 : part;
    return part;
}

static inline size_t string_count(char *const *strings)
{
    size_t count = 0;

    while (strings && strings[count])
        count++;
    return count;
}

/* FNV-1a. */
static inline unsigned long long string_hash(const char *text, unsigned long long seed)
{
    unsigned long long hash = 0xcbf29ce484222325 ^ seed << 8;

    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}
