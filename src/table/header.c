#include "table/header.h"

static const char *const stage_names[] = {"sweep",  "baseline", "sample", "final", "ablate",
                                          "reduce", "confirm",  "",       NULL};

const char *stage_kind_name(StageKind kind)
{
    return stage_names[kind];
}

const StructType stage_info_type =
    STRUCT_TYPE(StageInfo, {FIELD(StageInfo, winner)}, {FIELD(StageInfo, flags)},
                {FIELD_ENUM(StageInfo, kind, stage_names), .initial = STAGE_NONE},
                {FIELD(StageInfo, build_seconds), .omit = true},
                {FIELD(StageInfo, draws), .initial = -1, .omit = true}, {FIELD(StageInfo, plan)},
                {FIELD(StageInfo, space)}, {FIELD(StageInfo, sampling_stopped_by)},
                {FIELD(StageInfo, refused)}, {FIELD_EXTRA(StageInfo, extra)});

const StructType shard_info_type = STRUCT_TYPE(
    ShardInfo, {FIELD(ShardInfo, of)}, {FIELD(ShardInfo, number)}, {FIELD(ShardInfo, count)},
    {FIELD(ShardInfo, target)}, {FIELD_EXTRA(ShardInfo, extra)});

const StructType imported_file_type =
    STRUCT_TYPE(ImportedFile, {FIELD(ImportedFile, file)}, {FIELD(ImportedFile, format)},
                {FIELD(ImportedFile, sha256)}, {FIELD_EXTRA(ImportedFile, extra)});

const StructType recording_note_type =
    STRUCT_TYPE(RecordingNote, {FIELD(RecordingNote, kind)}, {FIELD(RecordingNote, text)},
                {FIELD(RecordingNote, remedy)}, {FIELD_EXTRA(RecordingNote, extra)});

const StructType header_type = STRUCT_TYPE(
    RecordingHeader, {FIELD(RecordingHeader, format), .omit = true}, {FIELD(RecordingHeader, id)},
    {FIELD(RecordingHeader, ckx_version)}, {FIELD(RecordingHeader, started)},
    {FIELD(RecordingHeader, directory)}, {FIELD(RecordingHeader, imported_at)},
    {FIELD_LIST(RecordingHeader, imported, imported_file_type)}, {FIELD(RecordingHeader, plan)},
    {FIELD_STRUCT(RecordingHeader, stage, stage_info_type)},
    {FIELD(RecordingHeader, seed), .initial = NO_NUMBER, .omit = true},
    {FIELD(RecordingHeader, looks), .omit = true}, {FIELD(RecordingHeader, layouts), .omit = true},
    {FIELD(RecordingHeader, duet), .omit = true},
    {FIELD_STRUCT(RecordingHeader, machine, machine_type)}, {FIELD(RecordingHeader, cpus)},
    {FIELD(RecordingHeader, memory_sampling)}, {FIELD(RecordingHeader, load), .omit = true},
    {FIELD(RecordingHeader, variables)}, {FIELD(RecordingHeader, sources)},
    {FIELD(RecordingHeader, bundle)}, {FIELD(RecordingHeader, replay_of)},
    {FIELD_STRUCT(RecordingHeader, git, git_state_type)},
    {FIELD_LIST(RecordingHeader, notes, recording_note_type)},
    {FIELD(RecordingHeader, file_factors)},
    {FIELD_LIST(RecordingHeader, variants, description_type)},
    {FIELD(RecordingHeader, not_applied)}, {FIELD(RecordingHeader, allocated_cpus), .omit = true},
    {FIELD_STRUCT(RecordingHeader, shard, shard_info_type), .key = "share"},
    {FIELD_EXTRA(RecordingHeader, extra)});

void header_add_note(RecordingHeader *header, const char *kind, const char *text,
                     const char *remedy)
{
    RecordingNote *note = list_add(&header->notes, recording_note_new());

    *note = (RecordingNote){g_strdup(kind), g_strdup(text), g_strdup(remedy), NULL};
}

/* Imported results have an outcome with nothing in it. */
static bool was_measured(const void *outcome)
{
    return ((const RecordingOutcome *)outcome)->stopped_by;
}

const StructType recording_outcome_type = STRUCT_TYPE(
    RecordingOutcome, {FIELD(RecordingOutcome, stopped_by)}, {FIELD(RecordingOutcome, refusal)},
    {FIELD(RecordingOutcome, seconds), .omit = true},
    {FIELD(RecordingOutcome, other_cpu_load), .when = was_measured},
    {FIELD(RecordingOutcome, outputs_agree)}, {FIELD(RecordingOutcome, sha256)},
    {FIELD_EXTRA(RecordingOutcome, extra)});
