/* From the files that a variant's jobs touched to its usage: packages, other software and inputs.
 */
#pragma once

#include "run/session.h"

typedef struct Inventory Inventory;

/* `bundle` is what the record has so far. */
Inventory *inventory_new(const Session *session, const Bundle *bundle);
void inventory_free(Inventory *inventory);

/* `more`, if given, gains the files that the record should keep or name, and does not yet. */
Usage *inventory_take(Inventory *inventory, const Workload *workload, Bundle *more);
/* A file of the working tree that the workload read in place of its revision's own; or NULL. */
char *inventory_live_file(Inventory *inventory, const Workload *workload);
/* As a usage has it: the SHA-256, or for a large file that is no program its size and date. */
char *inventory_version_of(Inventory *inventory, const char *path, const char *like);
/* A program or script that runs used, and that has changed since it was taken; or NULL. */
const char *inventory_edited_code(const Inventory *inventory);
