/* What a variant's build made. */
#pragma once

#include "run/session.h"

/*
 * Sets `code`, a digest that is equal for variants which would run the same code in the same way,
 * and `code_size` and `binary_size`. Sets nothing if the build left no file.
 */
void describe_product(Workload *workload, SearchCandidate *candidate);
