/*
 * Puts the files of entries through filters, and brings up to date every hash that names a changed
 * file, so that the result passes `ckx check` and replays. Private files that an older record took
 * in are taken out. It changes nothing itself.
 */
#pragma once

#include "base/fields.h"
#include "redact/file_set.h"
#include "redact/filter.h"

/* Each list has labels of files, sorted where it is not `left_out` or `private`. */
typedef struct {
    GPtrArray *left_out, *private;       /* private files that were taken out, and that stay */
    GPtrArray *with_secrets, *unchanged; /* the user's files in which a filter found fault */
    int records_changed, sources_changed;
    int compressed;           /* files that could not be searched */
    int run_files_unsearched; /* the same, among those that --keep stored */
} RewriteAccount;
DECLARE_STRUCT(RewriteAccount, rewrite_account)

RewriteAccount *rewrite_file_set(const FileSet *files, TextFilter *const *filters, GError **err);
