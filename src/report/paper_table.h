/* The means and ratios as one table, for a paper. */
#pragma once

#include "report/composer.h"

/* A table, then its notes as remarks. It has a title only if the user gave one. */
Document *compose_paper_table(const Findings *findings, Detail detail);
