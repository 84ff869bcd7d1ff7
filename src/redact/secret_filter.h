/* The filter that gives a record the placeholders that it would have if it were made today. */
#pragma once

#include "redact/filter.h"

typedef struct SecretFilter SecretFilter;

/* It also looks for the caller's own secrets, which a run may have printed. */
SecretFilter *secret_filter_new(void);
void secret_filter_free(SecretFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SecretFilter, secret_filter_free)
TextFilter *secret_filter_base(SecretFilter *filter);
/* Afterwards: the number of files that had any. */
int secret_filter_count(const SecretFilter *filter);
