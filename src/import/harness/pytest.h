/* pytest-benchmark's JSON, and the table that it prints. */
#pragma once

#include "import/importer.h"

bool pytest_recognise(const ImportInput *input);
bool pytest_read(Importer *importer, const ImportInput *input, GError **err);
char *pytest_find_in_output(const char *output, size_t length);
/* Its results leave out skipped tests and expected failures. Only pytest's last line counts them.
 */
guint pytest_count_skipped(const char *output, size_t length);
