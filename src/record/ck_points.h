/* The points that CK itself recorded in an experiment entry, read where they lie. */
#pragma once

#include "record/table.h"
#include "store/entry.h"

/* Adds a recording for each machine. `derived` holds the UIDs of points that ckx wrote. */
bool ck_points_read(Table *table, Entry *experiment, GHashTable *derived, GError **err);
/* The UID in ckp-UID.0001.json; NULL for the files that CK derives from those, and any other. */
char *point_of_subpoint(const char *name);

/* The parts of that: */

/* A sub-point's choices as {flat key: text}, under the names that ckx uses. */
cJSON *ck_choices(const cJSON *subpoint);
/* The name that ck_choices gives to an item of choices_order. */
char *ck_choice_name(const char *flat_key);
/* The platform in the form of a recording's header; NULL if CK did not describe it. */
cJSON *ck_machine(const cJSON *subpoint, const cJSON *meta);
/* Totals from the list of a run's OpenCL calls. */
void ck_add_calls(TableVariant *variant, guint row, const cJSON *calls);
/* The device and the dependencies, into a variant's details. */
void ck_describe_setup(cJSON *details, const cJSON *subpoint, const cJSON *meta);
