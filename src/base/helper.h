/*
 * Libraries that would slow ckx's start live in helper programs. One is run as
 * `PROGRAM ACTION REQUEST...`, where REQUEST is a JSON object in any number of pieces, and prints
 * one JSON object with `return` and, on failure, `error`.
 */
#pragma once

#include "base/json.h"

/* The answer, or NULL with the helper's own error. */
cJSON *helper_ask(const char *program, const char *action, const cJSON *request, GError **err);

typedef bool HelperService(const char *action, const cJSON *request, cJSON *result, GError **err);

/* All of a helper's main(). */
int helper_serve(int argc, char **argv, HelperService *service);
