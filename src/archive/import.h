/* add repo: --zip and unzip. An archive is unpacked out of sight, and appears only if it is sound.
 */
#pragma once

#include "archive/request.h"

/* {repo, archive, trust} -> {repo_uoa, path, entries, files, bytes, checksums} */
ShareAction share_add_zip;
ShareAction share_unzip;
