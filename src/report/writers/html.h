/* A document as one HTML file that needs nothing else. */
#pragma once

#include "report/document.h"

void write_html(GString *out, const Document *document);
