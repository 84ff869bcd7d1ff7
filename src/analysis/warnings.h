/* Signs that a measurement should not be trusted, each with its remedy. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

void add_warnings(Findings *findings, const Table *table, const Question *question);
