/* The variants whose figures must not be taken at their word. */
#pragma once

#include "analysis/findings/findings.h"

/* {variant's name: a few words, such as "timed out"}. The findings must outlive it. */
GHashTable *flaws_of_variants(const Findings *findings);
