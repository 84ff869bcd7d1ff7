/* With --restore=both: whether the software or the machine changed each finding. */
#pragma once

#include "analysis/findings/findings.h"
#include "analysis/question.h"

/* Fills in the causes of findings->restore, which has all else. */
void add_causes(Findings *findings, const Restoration *restoration, const Question *question);
