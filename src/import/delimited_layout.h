/* Works out from a file's first records what its delimiter is, and where its header is. */
#pragma once

#include "import/delimited_records.h"

/* If the header is known, it is the record at `from`. Leaves the file's place anywhere. */
void delimited_choose_delimiter(Delimited *file, TextPlace from, bool header_is_known);
bool delimited_move_to_header(Delimited *file, TextPlace from, GError **err);
/* Whether the rows start with a name for which the header, at the file's place, has no cell. */
bool delimited_has_row_names(Delimited *file);
