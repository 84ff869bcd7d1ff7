/* A journal's line mostly differs from the one before only in its numbers, so its tree is reused.
 */
#pragma once

#include "base/json.h"

/*
 * Turns what json_parse made of `before` into what it would make of `text`. False if the two differ
 * in more than plain numbers; the tree is then of no further use.
 */
bool json_renumber(cJSON *tree, const char *before, const char *text);
