/* The actions of ckx-share: see base/helper.h. */
#pragma once

#include "store/repo.h"

typedef bool ShareAction(Store *store, const cJSON *request, cJSON *result, GError **err);

/* {cids, tags, archive, overwrite, anonymous} -> as under --out=json in docs/sharing.md */
ShareAction share_zip;
/* {repo, archive, trust} -> {repo_uoa, path, entries, files, bytes, checksums} */
ShareAction share_add_zip;
ShareAction share_unzip;
