#include "store/archive_protocol.h"

#include "base/helper.h"

#define PROGRAM "ckx-archive"

static const char *const anonymity_names[] = {"no", "records", "everywhere", NULL};

const StructType archive_request_type =
    STRUCT_TYPE(ArchiveRequest, {FIELD_BORROWED(ArchiveRequest, archive)},
                {FIELD(ArchiveRequest, cids)}, {FIELD(ArchiveRequest, tags)},
                {FIELD(ArchiveRequest, overwrite)}, {FIELD(ArchiveRequest, anonymous)},
                {FIELD_BORROWED(ArchiveRequest, repo)}, {FIELD(ArchiveRequest, trust)});

static const StructType zip_counts_type =
    STRUCT_TYPE(ZipCounts, {FIELD(ZipCounts, recordings)}, {FIELD(ZipCounts, traces)},
                {FIELD(ZipCounts, run_files)}, {FIELD(ZipCounts, kept)}, {FIELD(ZipCounts, own)});

const StructType zip_result_type = STRUCT_TYPE(
    ZipResult, {FIELD(ZipResult, left_out)}, {FIELD_ENUM(ZipResult, anonymous, anonymity_names)},
    {FIELD(ZipResult, private)}, {FIELD(ZipResult, with_secrets)}, {FIELD(ZipResult, unchanged)},
    {FIELD(ZipResult, records_changed)}, {FIELD(ZipResult, sources_changed)},
    {FIELD(ZipResult, compressed)}, {FIELD(ZipResult, run_files_unsearched)},
    {FIELD(ZipResult, renamed)}, {FIELD(ZipResult, secrets_removed_from)},
    {FIELD_NESTED(ZipResult, contents, zip_counts_type)}, {FIELD(ZipResult, archive)},
    {FIELD(ZipResult, entries)}, {FIELD(ZipResult, files)}, {FIELD(ZipResult, bytes)});

const StructType unzip_result_type = STRUCT_TYPE(
    UnzipResult, {FIELD(UnzipResult, entries)}, {FIELD(UnzipResult, repo), .key = "repo_uoa"},
    {FIELD(UnzipResult, path)}, {FIELD(UnzipResult, files)}, {FIELD(UnzipResult, bytes)},
    {FIELD(UnzipResult, checksums)});

ZipResult *archive_ask_zip(const ArchiveRequest *request, GError **err)
{
    return helper_call(PROGRAM, "zip", &archive_request_type, request, &zip_result_type, err);
}

UnzipResult *archive_ask_unzip(const char *action, const ArchiveRequest *request, GError **err)
{
    return helper_call(PROGRAM, action, &archive_request_type, request, &unzip_result_type, err);
}
