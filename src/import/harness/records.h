/* A harness's CSV, known by the names of its columns. Chatter may come before and after it. */
#pragma once

#include "import/delimited_records.h"
#include "import/harness/suite.h"

typedef struct {
    Delimited file; /* its `names` are as they were written */
    const char *const *required;
} Records;

/* Whether a line names all these columns. The last should be the rarest. */
bool records_recognise(const ImportInput *input, const char *const *required);
Records records_of(const ImportInput *input, const char *const *required);
void records_clear(Records *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Records, records_clear)

/* The header again starts another process. A row of another width is a fault. */
bool records_next(Records *records, Suite *suite);
/* "" if there is no such column. */
const char *records_cell(const Records *records, const char *column);
/* NaN if it is none. Harnesses do not group digits here, so a comma is a decimal mark. */
double records_number(const Records *records, const char *column);
