/* What ckx asks of its helper ckx-archive, and the answers: see base/helper.h. */
#pragma once

#include "base/fields.h"

/* The keys are those of the commands' flags. */
typedef struct {
    const char *archive;
    GPtrArray *cids; /* to zip */
    GStrv tags;
    bool overwrite;
    Maybe anonymous;
    const char *repo; /* to unpack into */
    bool trust;
} ArchiveRequest;
DECLARE_STRUCT(ArchiveRequest, archive_request)

/* Where host names, user names and home paths were replaced. */
typedef enum { ANONYMOUS_NOWHERE, ANONYMOUS_IN_RECORDS, ANONYMOUS_EVERYWHERE } Anonymity;

/* How many files of each kind an archive has. */
typedef struct {
    int recordings, traces, run_files, kept, own;
} ZipCounts;

/* See `zip --out=json` in the manual. */
typedef struct {
    GPtrArray *left_out;
    Anonymity anonymous;
    GPtrArray *private, *with_secrets, *unchanged;
    int records_changed, sources_changed, compressed, run_files_unsearched;
    GPtrArray *renamed;
    int secrets_removed_from;
    ZipCounts contents;
    char *archive;
    GPtrArray *entries; /* CIDs */
    int files;
    gint64 bytes;
} ZipResult;
DECLARE_STRUCT(ZipResult, zip_result)

typedef struct {
    GPtrArray *entries;
    char *repo, *path;
    int files;
    gint64 bytes;
    char *checksums; /* the strongest kind that was checked */
} UnzipResult;
DECLARE_STRUCT(UnzipResult, unzip_result)

ZipResult *archive_ask_zip(const ArchiveRequest *request, GError **err);
/* `action` is unzip, into a repo that exists, or add_zip, for a new one. */
UnzipResult *archive_ask_unzip(const char *action, const ArchiveRequest *request, GError **err);
