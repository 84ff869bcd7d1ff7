/* The benchmarks of one Catch2 test case, as both of its reporters give them. */
#pragma once

#include "import/harness/suite.h"

typedef struct {
    Suite *suite;
    GString *path;       /* the test case and its sections, with slashes between */
    GPtrArray *measured; /* the variants that it has given a row */
} Catch2Test;

Catch2Test catch2_test_of(Suite *suite);
void catch2_test_clear(Catch2Test *test);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Catch2Test, catch2_test_clear)

void catch2_test_start(Catch2Test *test, const char *path);
void catch2_open_benchmark(Catch2Test *test, const char *name);
/* Rejects its benchmarks. A test that has none becomes a failed case itself. */
void catch2_test_failed(Catch2Test *test, const char *reason);
