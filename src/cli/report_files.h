/* Writing a report's files, over nothing but an earlier report that has not been edited. */
#pragma once

#include "report/document.h"

/* Each file gets its checksum in a comment, by which it is known later. */
typedef enum { SEAL_MARKUP, SEAL_TEX, SEAL_PDF } SealKind;

/* The content gains its seal. */
bool report_file_write(const char *path, GString *content, SealKind kind, bool overwrite,
                       GError **err);
/* NAME.md, with its charts in NAME-charts. If any file is refused, none is written. */
bool report_write_markdown(const char *path, const Document *document, bool overwrite,
                           GError **err);
