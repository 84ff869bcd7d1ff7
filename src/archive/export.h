/* zip: chooses the files of entries, or of a whole repo, in CK's layout. */
#pragma once

#include "archive/request.h"

/* {cids, tags, archive, overwrite, anonymous} -> as under --out=json in docs/sharing.md */
ShareAction share_zip;
