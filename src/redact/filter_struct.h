/*
 * Secrets and filters for a struct too large to hold as JSON, such as findings. It goes a member or
 * a list's item at a time, and only the pieces that change are read back.
 */
#pragma once

#include "base/fields.h"
#include "redact/filter.h"

/* Conceals this process's secrets in it, and lets the filters learn from what is left. */
void filters_learn_struct(TextFilter *const *filters, const StructType *type, void *object);
bool filters_apply_struct(TextFilter *const *filters, const StructType *type, void *object,
                          GError **err);
