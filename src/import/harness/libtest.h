/* The `bench:` lines of Rust's own test harness, which Criterion and bencher can print too. */
#pragma once

#include "import/importer.h"

bool libtest_recognise(const ImportInput *input);
bool libtest_read(Importer *importer, const ImportInput *input, GError **err);
char *libtest_find_in_output(const char *output, size_t length);
