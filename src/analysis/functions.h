/* Each function's difference, with intervals that hold together. */
#pragma once

#include "analysis/profiles.h"

/*
 * FunctionDifference, largest first. `confidence` is that of them all; the result gets that of
 * each, and the time that was not sampled.
 */
GPtrArray *compare_functions(const Profiles *profiles, double confidence, ProfileResult *result);
