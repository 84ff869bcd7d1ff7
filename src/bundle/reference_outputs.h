/* A program's reference outputs, kept where CK keeps them: in program.output:program-uid-UID. */
#pragma once

#include "store/entry.h"

/* In a recording's folder, {reference: SHA-256}; a replay checks its outputs against these. */
#define REFERENCES_FILE "references.json"

/* Its path, or NULL. */
char *reference_find(Entry *program, const char *reference);
/* Copies the output into the local repo. */
bool reference_keep(Entry *program, const char *reference, const char *output, GError **err);
/* {reference: SHA-256} of all that the repos hold for a program. */
cJSON *reference_digests(Entry *program);
