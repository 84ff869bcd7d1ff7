#include "format/fields.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Field *find_from(const Field *field, const char *name)
{
    while (field && strcmp(field->name, name) != 0)
        field = field->next;
    return field;
}

const Field *field_first(const Field *message, const char *name)
{
    return message ? find_from(message->children, name) : NULL;
}

const Field *field_next(const Field *field)
{
    return field ? find_from(field->next, field->name) : NULL;
}

int field_count(const Field *message, const char *name)
{
    int count = 0;
    for (const Field *field = field_first(message, name); field; field = field_next(field))
        count++;
    return count;
}

const Field *field_only(const Field *message, const char *name, CaffeError *err)
{
    const Field *field = field_first(message, name), *again = field_next(field);
    if (again)
        caffe_fail(err, "line %d: '%s' is given twice", again->line, name);
    return field;
}

int word_index(const char *words, const char *word)
{
    for (int index = 0; *words; index++) {
        size_t length = strcspn(words, " ");
        if (!strncmp(words, word, length) && !word[length])
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

bool fields_check(const Field *message, const char *words, CaffeError *err)
{
    for (const Field *field = message ? message->children : NULL; field; field = field->next)
        if (word_index(words, field->name) < 0)
            return caffe_fail(err, "line %d: unknown field '%s' in %s (known: %s)", field->line,
                              field->name, message->name, words);
    return true;
}

static void refuse(const Field *field, const char *wanted, CaffeError *err)
{
    const char *quote = field->quoted ? "\"" : "";
    caffe_fail(err, "line %d: '%s' must be %s, not %s%s%s", field->line, field->name, wanted, quote,
               field->value ? field->value : "a { } block", quote);
}

/* A number, a truth value or an enum's name is written without quotes. */
static const char *bare_value(const Field *field)
{
    return field->value && !field->quoted ? field->value : "";
}

const Field *as_message(const Field *field, CaffeError *err)
{
    if (!field || !field->value)
        return field;
    refuse(field, "a { } block", err);
    return NULL;
}

const char *as_text(const Field *field, const char *fallback, CaffeError *err)
{
    if (!field)
        return fallback;
    if (field->quoted)
        return field->value;
    refuse(field, "a quoted string", err);
    return fallback;
}

static bool parse_int(const char *text, int low, int high, int *value)
{
    char *end;
    long long number = strtoll(text, &end, 0); /* protobuf has C's octal and hexadecimal */
    if (end == text || *end || number < low || number > high)
        return false;
    *value = (int)number;
    return true;
}

int as_int(const Field *field, int fallback, int low, int high, CaffeError *err)
{
    int value = fallback;
    if (field && !parse_int(bare_value(field), low, high, &value)) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "a whole number from %d to %d", low, high);
        refuse(field, wanted, err);
    }
    return value;
}

float as_float(const Field *field, float fallback, CaffeError *err)
{
    if (!field)
        return fallback;

    const char *text = bare_value(field);
    char *end;
    float value = strtof(text, &end);
    if (end != text && !end[*end == 'f' || *end == 'F'] && isfinite(value))
        return value;
    refuse(field, "a finite number", err);
    return fallback;
}

const Field *get_message(const Field *message, const char *name, CaffeError *err)
{
    return as_message(field_only(message, name, err), err);
}

const char *get_text(const Field *message, const char *name, const char *fallback, CaffeError *err)
{
    return as_text(field_only(message, name, err), fallback, err);
}

int get_int(const Field *message, const char *name, int fallback, int low, int high,
            CaffeError *err)
{
    return as_int(field_only(message, name, err), fallback, low, high, err);
}

float get_float(const Field *message, const char *name, float fallback, CaffeError *err)
{
    return as_float(field_only(message, name, err), fallback, err);
}

bool get_bool(const Field *message, const char *name, bool fallback, CaffeError *err)
{
    const Field *field = field_only(message, name, err);
    if (!field)
        return fallback;

    int index = word_index("false true False True f t 0 1", bare_value(field));
    if (index >= 0)
        return index % 2;
    refuse(field, "true or false", err);
    return fallback;
}

int get_enum(const Field *message, const char *name, const char *words, int fallback,
             CaffeError *err)
{
    const Field *field = field_only(message, name, err);
    if (!field)
        return fallback;

    int last = 0;
    for (const char *c = words; *c; c++)
        last += *c == ' ';
    int index = word_index(words, bare_value(field));
    if (index >= 0 || parse_int(bare_value(field), 0, last, &index))
        return index;

    char wanted[128];
    snprintf(wanted, sizeof wanted, "one of %s", words);
    refuse(field, wanted, err);
    return fallback;
}
