/* Works out from a sheet's first records what its delimiter is, and where its header is. */
#pragma once

#include "import/delimited.h"

/* If the header is known, it is the record at `from`. Leaves the sheet's place anywhere. */
void sheet_choose_delimiter(Sheet *sheet, SheetPlace from, bool header_is_known);
bool sheet_move_to_header(Sheet *sheet, SheetPlace from, GError **err);
/* Whether the rows start with a name for which the header, at the sheet's place, has no cell. */
bool sheet_has_row_names(Sheet *sheet);
