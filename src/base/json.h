/*
 * The only door to cJSON. It keeps what cJSON alone would lose: doubles print so that they read
 * back equal, long integers and 3.10 keep their digits, "\u0000" survives (held as the bytes C0
 * 80), keys are case-sensitive and unique. Every getter accepts NULL and a node of the wrong type.
 */
#pragma once

#include <cJSON.h>

#include "base/error.h"

#define JSON_MAX_BYTES ((size_t)512 << 20)
#define JSON_MAX_DEPTH 200
/* Of what a record takes in, and must still be able to read within its own files. */
#define JSON_MAX_INNER_DEPTH 100
/* Each takes about 80 bytes of memory, however short its text. */
#define JSON_MAX_VALUES 30000000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

#define JSON_EACH(item, parent)                                                                    \
    for (cJSON * (item) = json_first(parent); item; (item) = (item)->next)

void json_print_number(GString *out, double value);

cJSON *json_first(const cJSON *parent);
int json_length(const cJSON *parent);
/* How deep its lists and objects nest: 0 for a scalar. */
int json_depth(const cJSON *node);
cJSON *json_get(const cJSON *object, const char *key);
/* Of repeated keys in prepared text, the one that json_parse would keep. */
cJSON *json_get_last(const cJSON *object, const char *key);
/* Follows keys down through objects; the list ends with NULL. */
cJSON *json_at(const cJSON *object, ...) G_GNUC_NULL_TERMINATED;
const char *json_text(const cJSON *object, const char *key);
const char *json_text_or(const cJSON *object, const char *key, const char *fallback);
/* NaN unless the node is a number. */
double json_value(const cJSON *node);
double json_number(const cJSON *object, const char *key);
int json_int(const cJSON *object, const char *key, int fallback);
/* True for true and for CK's "yes". */
bool json_yes(const cJSON *object, const char *key);
/* For a GPtrArray of objects: by the key "sort", as CK orders dependencies and flags. */
int json_compare_sort_keys(const void *left, const void *right);
/* A string, number or boolean as text; NULL for anything else. */
char *json_scalar_text(const cJSON *node);
bool json_has_text(const cJSON *list, const char *text);
/* A list of scalars, or CK's comma-separated string, as a vector. Never NULL. */
GStrv json_words(const cJSON *node);
char *json_join(const cJSON *node, const char *separator);

/* Setters take the value, replace any member of that name, and return the value. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
/* A NULL text is left out; a number that is not finite is null. */
void json_set_text(cJSON *object, const char *key, const char *text);
void json_set_format(cJSON *object, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
void json_set_number(cJSON *object, const char *key, double value);
void json_set_bool(cJSON *object, const char *key, bool value);
void json_set_copy(cJSON *object, const char *key, const cJSON *value);
/* As json_set in constant time, for a key that the caller knows to be new. */
cJSON *json_set_new(cJSON *object, const char *key, cJSON *value);
void json_remove(cJSON *object, const char *key);
/* The member of that name, created if it is missing. */
cJSON *json_object_in(cJSON *object, const char *key);
cJSON *json_list_in(cJSON *object, const char *key);

/* A struct's member, which becomes an empty object if it is NULL or anything else. */
static inline cJSON *json_object_at(cJSON **member)
{
    if (!cJSON_IsObject(*member)) {
        cJSON_Delete(*member);
        *member = cJSON_CreateObject();
    }
    return *member;
}

cJSON *json_push(cJSON *list, cJSON *value);
cJSON *json_push_object(cJSON *list);
void json_push_text(cJSON *list, const char *text);
void json_push_format(cJSON *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
void json_push_unique(cJSON *list, const char *text);
cJSON *json_from_words(const char *const *words);
cJSON *json_copy(const cJSON *node);
/* CK's merge: objects recursively, everything else replaced. */
void json_merge(cJSON *into, const cJSON *from);
