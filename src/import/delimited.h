/* Delimited text as named columns and rows of cells. */
#pragma once

#include "import/delimited_records.h"
#include "import/importer.h"

/* The text is UTF-8, and must outlive the result. */
Delimited *delimited_open(const char *text, size_t length, const ImportOptions *options,
                          GError **err);
void delimited_free(Delimited *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Delimited, delimited_free)

/* Moves to the next record that is no blank, comment or copy of the header. False at the end. */
bool delimited_next(Delimited *file, GError **err);
