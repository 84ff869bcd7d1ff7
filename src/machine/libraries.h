/* The shared libraries that a program will use, found out without running it. */
#pragma once

#include "base/json.h"

/* {name: real path}, as the loader gives them. */
cJSON *libraries_at_start(const char *program, GStrv environment);
