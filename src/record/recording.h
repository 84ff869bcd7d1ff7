/* The folder of one recording in an experiment entry: see docs/reference/store.md. */
#pragma once

#include "table/header.h"

#define RECORDINGS_DIR "recordings"
#define SOURCES_DIR "sources"
#define HEADER_FILE "recording.json"
#define JOURNAL_FILE "journal.jsonl"
#define OUTCOME_FILE "outcome.json"

/* In the cache: where variants that build a revision work instead. See run/revision_builds.h. */
#define CHECKOUTS_DIR "checkouts"

/* Sorts by time, and is unique across machines. */
char *recording_id_new(void);
bool recording_is_finished(const char *dir);
bool recording_is_running(const char *dir);

/* Fails for a format that is newer than this ckx. `path` is that of the file which gave it. */
bool record_check_format(int format, const char *path, GError **err);
/* It has an id and at least one variant. */
RecordingHeader *recording_load_header(const char *dir, GError **err);
RecordingOutcome *recording_load_outcome(const char *dir, GError **err);

/* The working folder that an unfinished recording keeps in the cache. */
char *recording_work_dir(const char *id);
void recording_forget_work(const char *dir);
