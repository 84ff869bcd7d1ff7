/* Checks the types in a hand-written JSON file, so that a slip is named and never ignored. */
#pragma once

#include "base/json.h"

typedef enum {
    IS_TEXT = 1,
    IS_NUMBER = 2,
    IS_FLAG = 4, /* true, false, "yes" or "no" */
    IS_LIST = 8,
    IS_OBJECT = 16,
    IS_WORDS = 32,     /* a list of scalars, or a comma-separated string */
    IS_VARIABLES = 64, /* an object of scalars whose keys can be environment variables */
    IS_SCALAR = IS_TEXT | IS_NUMBER | IS_FLAG,
} Shape;

typedef struct {
    const char *key;
    Shape shape;
} SchemaRow;

bool shape_check(const cJSON *node, Shape shape, const char *place, GError **err);
/*
 * The rows end with {0}. A closed schema refuses other keys. An open one lets them be, since CK
 * entries carry many, but warns of one that looks like a misspelling.
 */
bool schema_check(const cJSON *object, const SchemaRow *rows, bool closed, const char *place,
                  GError **err);
