/* A variant's usage as facts, for those of table/facts.h that were observed. */
#pragma once

#include "table/usage.h"

/* The label of the fact that says why the others may not be all. */
#define UNSEEN_LABEL "software not seen"

/*
 * {label: text}, of the software that a run leans on most, or of the rest and the project's files.
 * Files that are among `named`, {name: SHA-256}, are left out. NULL gives NULL.
 */
cJSON *usage_facts(const Usage *usage, bool leading, const cJSON *named);
/* Whether a fact with this label is only known if it was seen. */
bool fact_is_observed(const char *label);
/* Whether both are known to be whole, and list the same. */
bool usage_is_same(const Usage *a, const Usage *b);
/* "0.3.30 (pthreads_h94d23a6_4)"; for a file, its hash. */
char *software_version_text(const Software *software);
