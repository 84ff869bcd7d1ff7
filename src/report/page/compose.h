/* From findings, with their evidence, to a document. */
#pragma once

#include "report/page/document.h"

Document *compose_report(const cJSON *findings);
