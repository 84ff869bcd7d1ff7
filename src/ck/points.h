/* The points that CK itself recorded in an experiment entry, read where they lie. */
#pragma once

#include "store/entry.h"
#include "table/table.h"

/* Fills an empty table, with a recording a machine. `derived` has the UIDs of ckx's points. */
bool ck_points_read(Table *table, Entry *experiment, GHashTable *derived, GError **err);
/* The UID in ckp-UID.0001.json; NULL for the files that CK derives from those, and any other. */
char *point_of_subpoint(const char *name);
/* The id of the recording that such a file was derived from; "" if CK wrote it. */
char *subpoint_recording(const char *path, GError **err);
