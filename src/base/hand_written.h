/* Checking and reading a struct that people write, by the table of its fields. */
#pragma once

#include "base/fields.h"
#include "base/schema.h"

/* As schema_check, of the rows that have a shape. Nested structs are left to the caller. */
bool struct_check(const StructType *type, const cJSON *json, bool closed, const char *place,
                  GError **err);
/* As struct_read, but a missing list of words is empty and not NULL, at any depth. */
void *struct_read_whole(const StructType *type, const cJSON *json);
