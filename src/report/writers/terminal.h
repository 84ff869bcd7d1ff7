/* A document as text for a terminal. */
#pragma once

#include "report/document.h"

void write_terminal(GString *out, const Document *document, int width);
