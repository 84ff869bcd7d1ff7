#include "analysis/findings/explanations.h"

static const char *const cause_names[] = {"waiting", "parallelism", "system_time", NULL};

const StructType mean_difference_type =
    STRUCT_TYPE(MeanDifference, {FIELD(MeanDifference, name)}, {FIELD(MeanDifference, baseline)},
                {FIELD(MeanDifference, candidate)},
                {FIELD(MeanDifference, difference.value), .key = "difference"},
                {FIELD(MeanDifference, difference.low), .key = "low"},
                {FIELD(MeanDifference, difference.high), .key = "high"});

const StructType time_cause_type =
    STRUCT_TYPE(TimeCause, {FIELD_ENUM(TimeCause, kind, cause_names)}, {FIELD(TimeCause, whole)},
                {FIELD(TimeCause, of_cpu_time), .omit = true},
                {FIELD(TimeCause, difference.value), .key = "difference"},
                {FIELD(TimeCause, difference.low), .key = "low"},
                {FIELD(TimeCause, difference.high), .key = "high"},
                {FIELD_LIST(TimeCause, counts, mean_difference_type)});

const StructType function_difference_type =
    STRUCT_TYPE(FunctionDifference, {FIELD_INLINE(FunctionDifference, time, mean_difference_type)},
                {FIELD(FunctionDifference, shown)}, {FIELD(FunctionDifference, caller)},
                {FIELD(FunctionDifference, includes)});

const StructType profile_result_type = STRUCT_TYPE(
    ProfileResult, {FIELD(ProfileResult, error)}, {FIELD(ProfileResult, whole), .omit = true},
    {FIELD(ProfileResult, of_cpu_time), .omit = true},
    {FIELD(ProfileResult, beyond_timed), .omit = true},
    {FIELD(ProfileResult, confidence), .omit = true},
    {FIELD_STRUCT(ProfileResult, unsampled, mean_difference_type)});

const StructType flame_frame_type = STRUCT_TYPE(
    FlameFrame, {FIELD(FlameFrame, name)}, {FIELD(FlameFrame, depth)},
    {FIELD(FlameFrame, baseline)}, {FIELD(FlameFrame, candidate)}, {FIELD(FlameFrame, change)});

const StructType flame_graph_type =
    STRUCT_TYPE(FlameGraph, {FIELD(FlameGraph, baseline)}, {FIELD(FlameGraph, candidate)},
                {FIELD_LIST(FlameGraph, frames, flame_frame_type)});
