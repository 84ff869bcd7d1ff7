/*
 * A recording's header and its outcome: recording.json and outcome.json. In a stored record, any
 * pointer may be NULL.
 */
#pragma once

#include "table/description.h"
#include "table/run.h"

#define RECORD_FORMAT 1

typedef enum {
    STAGE_SWEEP,
    STAGE_BASELINE, /* the baseline against itself */
    STAGE_SAMPLE,
    STAGE_FINAL,  /* the best samples, side by side */
    STAGE_ABLATE, /* the baseline, the winner, and the winner without each of its flags in turn */
    STAGE_REDUCE, /* the baseline, the winner, and ever more of its most telling flags */
    STAGE_CONFIRM,
    STAGE_NONE
} StageKind;

const char *stage_kind_name(StageKind kind);

/* A recording's part in a search. */
typedef struct {
    StageKind kind;
    GStrv winner, flags; /* before and after the reduction */
    double build_seconds;
    int draws;           /* -1 unless it samples */
    cJSON *plan, *space; /* of the whole search, in its first stage */
    char *sampling_stopped_by;
    GStrv refused; /* flags that the compiler does not take */
    cJSON *extra;
} StageInfo;
DECLARE_STRUCT(StageInfo, stage_info)

/* A recording's part in a plan that was divided between machines or Slurm tasks. */
typedef struct {
    char *of; /* the id of the whole */
    int number, count;
    char *target;
    cJSON *extra;
} ShardInfo;
DECLARE_STRUCT(ShardInfo, shard_info)

/* A shard's id is that of the whole, this, and its number. */
#define SHARD_SEPARATOR "_"

typedef struct {
    char *file, *format, *sha256;
    cJSON *extra;
} ImportedFile;
DECLARE_STRUCT(ImportedFile, imported_file)

/* Something that every analysis of the recording warns of. */
typedef struct {
    char *kind, *text, *remedy;
    cJSON *extra;
} RecordingNote;
DECLARE_STRUCT(RecordingNote, recording_note)

typedef struct {
    int format; /* 0 for CK's points */
    char *id, *ckx_version, *started, *directory;
    cJSON *plan; /* as it was given */
    int seed;    /* or NO_NUMBER */
    int looks;   /* how often the rounds may stop to judge; 0 if there were no rounds */
    int layouts; /* that its rounds take in turn; 0 if nothing was relinked */
    bool duet;   /* so execution_time is CPU time */
    StageInfo *stage;
    ShardInfo *shard;

    Machine *machine;      /* see recording_machine */
    char *cpus;            /* those that the runs were allowed */
    double allocated_cpus; /* by a scheduler, where that is fewer */
    char *memory_sampling;
    double load;
    cJSON *variables;   /* {performance variable: value} */
    cJSON *not_applied; /* {setting: why the machine refused it} */

    cJSON *sources; /* {MODULE:ENTRY: {file: SHA-256}} */
    GitState *git;
    cJSON *bundle;    /* the rest that a replay needs: see bundle/bundle.h */
    cJSON *replay_of; /* the findings of the original, if this is a replay */

    char *imported_at;
    GPtrArray *imported;     /* of ImportedFile; NULL unless the results came from elsewhere */
    GPtrArray *file_factors; /* the factors that came from those files' names */
    GPtrArray *notes;        /* of RecordingNote */

    GPtrArray *variants; /* of VariantDescription; a table moves them into its variants */
    cJSON *extra;
} RecordingHeader;
DECLARE_STRUCT(RecordingHeader, header)

void header_add_note(RecordingHeader *header, const char *kind, const char *text,
                     const char *remedy);

/*
 * It wrote no `cpus`. What it did not record cannot be made up for as it is read: the variables
 * that a command named, and the units of the numbers that it took from a run's output.
 */
static inline bool header_is_of_first_release(const RecordingHeader *header)
{
    return !header->imported && !header->cpus;
}

static inline StageKind header_stage(const RecordingHeader *header)
{
    return header->stage ? header->stage->kind : STAGE_NONE;
}

typedef struct {
    char *stopped_by;
    char *refusal; /* why the variants could not be measured as planned */
    double seconds, other_cpu_load;
    cJSON *outputs_agree; /* {variant: the baseline whose output it gave} */
    cJSON *sha256;        /* {path: sum}: see record/checksums.h */
    cJSON *extra;
} RecordingOutcome;
DECLARE_STRUCT(RecordingOutcome, recording_outcome)
