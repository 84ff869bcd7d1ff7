/* Puts what an archive is to hold through filters: see redact/rewrite.h. */
#pragma once

#include "archive/zip_write.h"
#include "base/fs_draft.h"
#include "redact/filter.h"
#include "store/archive_protocol.h"

/* What is too much to keep in memory goes to *scratch, which must outlast the contents' use. */
bool filter_contents(ZipContents *contents, TextFilter *const *filters, Scratch **scratch,
                     ZipResult *result, GError **err);
