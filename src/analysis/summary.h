/* Going away: include analysis/analyse.h or analysis/values.h instead. */
#pragma once

#include "analysis/analyse.h"
#include "analysis/values.h"

static inline cJSON *analyse_json(const Table *table, const Question *question)
{
    g_autoptr(Findings) findings = analyse(table, question);
    return findings_json(findings);
}
#define analyse analyse_json
