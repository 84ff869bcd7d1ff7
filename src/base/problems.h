/* Gathers errors, so that a user learns all that is wrong at once and not one thing a try. */
#pragma once

#include "base/json.h"

typedef struct {
    cJSON *messages;
    CkxCode code; /* that of all of them, or else CKX_FAILED */
} Problems;

void problems_clear(Problems *problems);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problems, problems_clear)

void problems_add(Problems *problems, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves the error, if there is one, into the list. */
void problems_take(Problems *problems, GError **error);
/* True if there are none. A single problem is the error; several are listed under the subject. */
bool problems_check(const Problems *problems, const char *subject, GError **err);
