/* Setting CPU and GPU frequency governors for an experiment, and putting them back. Linux only. */
#pragma once

#include "base/json.h"

typedef struct Governors Governors;

Governors *governors_new(void);
/* Restores all that was changed. */
void governors_free(Governors *governors);

/*
 * `kind` is cpu or gpu, and `wanted` is max, min or a governor's name. It sets all such devices or
 * none, and the error then says why not. Where no governor holds the clock down, min lowers its
 * ceiling too.
 */
bool governors_set(Governors *governors, const char *kind, const char *wanted, GError **err);
