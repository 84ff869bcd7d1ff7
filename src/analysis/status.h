/* From findings to an exit status: 0 means shown. */
#pragma once

#include "analysis/findings/findings.h"

/*
 * `error` then says why. Where `just_ran` is false, the findings are only being looked at, and
 * nothing but a gate can fail them.
 */
CkxCode analysis_status(const Findings *findings, bool just_ran, char **error);
