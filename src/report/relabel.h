/* What labels do before and after a document is composed. Sections get names through names.h. */
#pragma once

#include "report/labels.h"

/* Puts the levels in order, and their new names in the sentences that the analysis wrote. */
void relabel_findings(Findings *findings, const Labels *labels);
/* Sets the title and the axes. `chosen` is the chart that flags speak of; NULL if there is none. */
bool relabel_document(Document *document, const Labels *labels, const Chart *chosen, GError **err);
