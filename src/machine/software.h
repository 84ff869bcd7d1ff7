/* What a file that a run used says of the software that it belongs to. */
#pragma once

#include "base/accesses.h"
#include "table/usage.h"

/* `kinds` are of AccessKind. `package` is the file's owner, or NULL. */
SoftwareRole software_role(const char *path, int kinds, const Software *package);
/* Why using this file hides some of the work from the observer; NULL if it does not. */
char *software_hides_work(const char *path, int kinds);
/* Whether the system writes it, as it does caches and settings, so that it is nobody's input. */
bool is_system_state(const char *path);
/* The source that a file of __pycache__ stands for; NULL for any other file. */
char *source_of_bytecode(const char *path);
