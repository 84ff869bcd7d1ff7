/* A bundle's two homes: a recording, and a folder that is sent to a target. */
#pragma once

#include "bundle/bundle.h"
#include "table/header.h"

/* `header` is that of one of the entry's recordings, of any age. */
Bundle *bundle_from_header(const Entry *experiment, const RecordingHeader *header, GError **err);
/* Sets `sources`, `bundle`, `replay_of` and `git`. */
void bundle_to_header(const Bundle *bundle, RecordingHeader *header);
/* Copies the files into the entry, but for those that are large or withheld. */
bool bundle_keep(const Bundle *bundle, const Entry *experiment, GError **err);
bool recording_is_from_bundle(const RecordingHeader *header);
/* A recording made on a target keeps the plan as it was sent. This adds the calibrated `repeat`. */
void bundle_take_repeat(Bundle *bundle, const RecordingHeader *header);

Bundle *bundle_read(const char *dir, GError **err);
/*
 * Large and withheld files are only named, unless `with_large`. Bound files are written, but no
 * bindings.
 */
bool bundle_write(const Bundle *bundle, const char *dir, bool with_large, GError **err);

/* Adds {name: {sha256, large, withheld}} for each file whose content is not at hand. */
void bundle_add_lacking(const Bundle *bundle, cJSON *lacking);
