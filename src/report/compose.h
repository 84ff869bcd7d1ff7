/* From findings to a document, by the table of sections. Sections compute no statistics. */
#pragma once

#include "report/composer.h"

/* The findings must outlive the document. */
Document *compose(const Findings *findings, Detail detail);
