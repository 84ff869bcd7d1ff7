/* A document as GitHub's Markdown. */
#pragma once

#include "report/document.h"

/* The text and tables, without the charts. */
void write_markdown(GString *out, const Document *document);
