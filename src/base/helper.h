/*
 * Libraries that would slow ckx's start live in helper programs. One is run as
 * `PROGRAM ACTION REQUEST...`, where REQUEST is a JSON object in any number of pieces, and prints
 * one JSON object with `return` and, on failure, `error`.
 */
#pragma once

#include "base/fields.h"

/* The answer, or NULL with the helper's error. It is as quiet as ckx is, and asks if ckx may. */
void *helper_call(const char *program, const char *action, const StructType *request_type,
                  const void *request, const StructType *answer_type, GError **err);

/* Returns the answer, or NULL on failure. */
typedef cJSON *HelperService(const char *action, const cJSON *request, GError **err);

/* All of a helper's main(). */
int helper_serve(int argc, char **argv, HelperService *service);
