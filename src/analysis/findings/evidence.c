#include "analysis/findings/evidence.h"

const char *const lane_kind_names[] = {"host", "wait", "device", NULL};
static const char *const headline_kind_names[] = {
    "nothing", "single",  "no_ratio",      "scaling", "range",         "pair",
    "tally",   "largest", "no_difference", "winner",  "baseline_wins", NULL};

#define COUNT_OF(verdict, name)                                                                    \
    {                                                                                              \
        .member = (name), .offset = (verdict) * sizeof(int), .kind = KIND_INT, .omit = true        \
    }
static const StructType verdict_counts_type =
    STRUCT_TYPE(int[VERDICTS], COUNT_OF(VERDICT_BETTER, "better"), COUNT_OF(VERDICT_WORSE, "worse"),
                COUNT_OF(VERDICT_HIGHER, "higher"), COUNT_OF(VERDICT_LOWER, "lower"),
                COUNT_OF(VERDICT_EQUIVALENT, "equivalent"),
                COUNT_OF(VERDICT_INCONCLUSIVE, "inconclusive"), COUNT_OF(VERDICT_FAILED, "failed"));

const StructType headline_type =
    STRUCT_TYPE(Headline, {FIELD_NESTED(Headline, verdicts, verdict_counts_type)},
                {FIELD(Headline, comparisons)}, {FIELD_STRUCT(Headline, gain, comparison_type)},
                {FIELD_STRUCT(Headline, loss, comparison_type)}, {FIELD(Headline, measured)},
                {FIELD(Headline, first)}, {FIELD(Headline, last)}, {FIELD(Headline, best)},
                {FIELD(Headline, worst)}, {FIELD_ENUM(Headline, kind, headline_kind_names)},
                {FIELD_STRUCT(Headline, comparison, comparison_type)},
                {FIELD(Headline, at_largest_size), .omit = true}, {FIELD(Headline, text)});

const StructType breakdown_row_type =
    STRUCT_TYPE(BreakdownRow, {FIELD(BreakdownRow, variant)}, {FIELD(BreakdownRow, total)},
                {FIELD(BreakdownRow, fraction), .key = "share"}, {FIELD(BreakdownRow, times)},
                {FIELD(BreakdownRow, other)});

const StructType breakdown_type =
    STRUCT_TYPE(Breakdown, {FIELD_LIST(Breakdown, rows, breakdown_row_type)},
                {FIELD(Breakdown, parts)}, {FIELD(Breakdown, kind)}, {FIELD(Breakdown, stacked)});

const StructType timeline_span_type =
    STRUCT_TYPE(TimelineSpan, {FIELD(TimelineSpan, from)}, {FIELD(TimelineSpan, to)},
                {FIELD(TimelineSpan, busy)}, {FIELD(TimelineSpan, count)});

static const StructType timeline_lane_type = STRUCT_TYPE(
    TimelineLane, {FIELD(TimelineLane, name)}, {FIELD_ENUM(TimelineLane, kind, lane_kind_names)},
    {FIELD(TimelineLane, busy)}, {FIELD_LIST(TimelineLane, spans, timeline_span_type)});

const StructType run_timeline_type =
    STRUCT_TYPE(RunTimeline, {FIELD(RunTimeline, variant)}, {FIELD(RunTimeline, round)},
                {FIELD(RunTimeline, value)}, {FIELD(RunTimeline, length)},
                {FIELD(RunTimeline, timed_from)}, {FIELD(RunTimeline, timed_to)},
                {FIELD_LIST(RunTimeline, lanes, timeline_lane_type)}, {FIELD(RunTimeline, error)});

const StructType recorded_plan_type =
    STRUCT_TYPE(RecordedPlan, {FIELD(RecordedPlan, experiment)}, {FIELD(RecordedPlan, ckx_version)},
                {FIELD(RecordedPlan, plan)});
