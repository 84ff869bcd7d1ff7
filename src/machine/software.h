/* The software that a command will use, found out without running the command. */
#pragma once

#include "store/entry.h"

/* The shared libraries that the loader gives this program: {name: real path}. */
cJSON *software_libraries(const char *program, GStrv environment);
/*
 * The interpreters among these programs and their #! lines, with what each says of its version and
 * packages: {path: {...}}. Soft entries with an `interpreter` rule say which they are and how to
 * ask.
 */
cJSON *software_interpreters(const Store *store, const cJSON *programs, GStrv environment);
