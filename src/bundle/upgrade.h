/* All that differs in the bundles of older records, put right as one is read. */
#pragma once

#include "bundle/bundle.h"
#include "table/header.h"

/* `header` is NULL for a bundle in a folder. The bundle has yet to be checked. */
bool bundle_upgrade(Bundle *bundle, const RecordingHeader *header, GError **err);
