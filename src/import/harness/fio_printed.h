/* What fio prints by default, put into the shape of its JSON. */
#pragma once

#include "import/harness/suite.h"

#define FIO_PRINTED_MARKER ": (groupid="

bool fio_printed_recognise(const ImportInput *input);
/* A list of documents, one for each time that fio ran. */
cJSON *fio_printed_read(Suite *suite, const ImportInput *input);
