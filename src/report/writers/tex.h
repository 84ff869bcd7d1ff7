/* A table for LaTeX's booktabs. */
#pragma once

#include "report/document.h"

/* Of a document that is a table and its notes: a tabular, in a float if there is a title. */
void write_tex(GString *out, const Document *document);
