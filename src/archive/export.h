/* zip: chooses the files of entries, or of a whole repo, in CK's layout. */
#pragma once

#include "store/archive_protocol.h"
#include "store/repo.h"

bool archive_zip(Store *store, const ArchiveRequest *request, ZipResult *result, GError **err);
