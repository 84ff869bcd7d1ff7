/* A bundle's two homes: a recording, and a folder that is sent to a target. */
#pragma once

#include "bundle/bundle.h"
#include "table/header.h"

/* `header` is that of one of the entry's recordings, of any age. */
Bundle *bundle_from_header(const Entry *experiment, const RecordingHeader *header, GError **err);
/* Sets `sources`, `bundle`, `replay_of` and `git`. */
void bundle_to_header(const Bundle *bundle, RecordingHeader *header);
/* Puts the files that it carries into the entry. */
bool bundle_keep(const Bundle *bundle, const Entry *experiment, GError **err);
bool recording_is_from_bundle(const RecordingHeader *header);
/* A recording made on a target keeps the plan as it was sent. This adds the calibrated `repeat`. */
void bundle_take_repeat(Bundle *bundle, const RecordingHeader *header);

Bundle *bundle_read(const char *dir, GError **err);
/* With every content that is at hand, and the files that are bound, but no bindings. */
bool bundle_write(const Bundle *bundle, const char *dir, GError **err);
