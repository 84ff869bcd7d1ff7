/* From findings to an exit status: 0 means shown. */
#pragma once

#include "analysis/findings/findings.h"

/*
 * `error` then says why. Where `just_ran` is false, the findings are only being looked at, and
 * nothing but a gate can fail them.
 */
CkxCode analysis_status(const Findings *findings, bool just_ran, char **error);

/* Going away, from here on. */
static inline CkxCode status_of_json(const cJSON *json, bool just_ran, char **error)
{
    g_autoptr(Findings) findings = findings_read(json);
    return analysis_status(findings, just_ran, error);
}
#define analysis_status(x, ...)                                                                    \
    _Generic((x), cJSON *: status_of_json, const cJSON *: status_of_json, default: analysis_status)(x, ##__VA_ARGS__)
