/* add repo: --zip, and unzip. An archive is unpacked out of sight, and appears only if sound. */
#pragma once

#include "store/archive_protocol.h"
#include "store/repo.h"

bool archive_add_repo(Store *store, const ArchiveRequest *request, UnzipResult *result,
                      GError **err);
bool archive_unzip(Store *store, const ArchiveRequest *request, UnzipResult *result, GError **err);
