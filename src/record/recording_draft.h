/*
 * A new recording is put together out of sight. It appears in one step with its sources and
 * whatever else was put beside it, and with its entry if that is new too.
 */
#pragma once

#include "record/experiment.h"
#include "store/edit.h"

typedef struct {
    Entry *experiment; /* until it is published, a stand-in whose folder takes the entry's files */
    char *dir;         /* the recording's folder, with its header and an empty journal */
    Fd lock;           /* on that folder: it says that the recording is running */
    const Destination *destination;
    Draft *draft;
} RecordingDraft;

/* With no header there is only the entry, for recordings that will arrive from elsewhere. */
RecordingDraft *recording_draft_open(const Store *store, const Destination *destination,
                                     const RecordingHeader *header, GError **err);
/* Afterwards `experiment` and `dir` are the real ones. */
bool recording_draft_publish(RecordingDraft *recording, GError **err);
void recording_draft_free(RecordingDraft *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordingDraft, recording_draft_free)
