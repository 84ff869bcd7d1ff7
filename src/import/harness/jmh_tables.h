/* JMH's CSV and its printed table, put into the shape of its JSON. */
#pragma once

#include "import/harness/suite.h"

bool jmh_tables_recognise(const ImportInput *input);
/* A list of documents, one for each table. */
cJSON *jmh_tables_read(Suite *suite, const ImportInput *input);
