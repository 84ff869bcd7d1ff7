#include "analysis/causes.h"

#include <math.h>

#include "base/text.h"

/* Whether each changed the result. */
typedef struct {
    Maybe machine, software;
} Effects;

static bool lie_apart(Interval a, Interval b, double margin)
{
    return a.low > b.high + margin * fabs(b.high) || b.low > a.high + margin * fabs(a.high);
}

static void add_cause(RestoreResult *result, const char *metric, const char *baseline,
                      const char *candidate, Effects effects)
{
    FindingCause *found = list_add(&result->causes, finding_cause_new());
    bool machine = effects.machine == MAYBE_YES, software = effects.software == MAYBE_YES;
    const char *doubt =
        result->ran_on == RAN_ON_OTHER     ? "the recorded software was not restored"
        : result->ran_on == RAN_ON_UNKNOWN ? "it is not known that the recorded software ran"
        : effects.machine == MAYBE_UNKNOWN ? "the runs on the recorded software are not conclusive"
        : !machine && effects.software == MAYBE_UNKNOWN
            ? "the local software gave no result that is clearly the same or clearly another"
        : software && !list_length(result->local)
            ? "the two levels differ, but were not seen to use different software"
            : NULL;

    *found = (FindingCause){g_strdup(metric), g_strdup(baseline), g_strdup(candidate),
                            CAUSE_UNKNOWN, g_strdup(doubt)};
    if (doubt)
        return;
    found->cause = !machine                            ? software ? CAUSE_SOFTWARE : CAUSE_UNCHANGED
                   : software                          ? CAUSE_BOTH
                   : result->ran_on == RAN_ON_RECORDED ? CAUSE_MACHINE
                                                       : CAUSE_MACHINE_OR_SYSTEM;
}

static bool is_at(const Conclusion *conclusion, const char *level)
{
    return text_equal(json_text(conclusion->replayed->within, SOFTWARE_FACTOR), level);
}

static const Conclusion *local_twin(const GPtrArray *conclusions, const Comparison *original)
{
    LIST_EACH (const Conclusion, other, conclusions) {
        if (is_at(other, LEVEL_LOCAL) && text_equal(other->original->metric, original->metric) &&
            text_equal(other->original->baseline, original->baseline) &&
            text_equal(other->original->candidate, original->candidate))
            return other;
    }
    return NULL;
}

/* Two outcomes may differ by chance, so the software is blamed only if the ratios differ too. */
static Effects effects_on_finding(const Conclusion *recorded, const Conclusion *local)
{
    Effects effects = {recorded->outcome == CONCLUSION_UNCONFIRMED ? MAYBE_UNKNOWN
                       : recorded->outcome == CONCLUSION_HELD      ? MAYBE_NO
                                                                   : MAYBE_YES,
                       MAYBE_UNKNOWN};

    if (!local || local->outcome == CONCLUSION_UNCONFIRMED)
        return effects;
    if (local->outcome == recorded->outcome)
        effects.software = MAYBE_NO;
    else if (lie_apart(recorded->replayed->ratio, local->replayed->ratio, 0))
        effects.software = MAYBE_YES;
    return effects;
}

/* With one variant the finding is its mean. The levels ran together, and the original did not. */
static void add_cause_of_mean(Findings *findings, const Restoration *restoration, double margin)
{
    const char *metric = findings->replay_of->metric;
    Interval then = {json_value(json_first(findings->replay_of->means)), restoration->low,
                     restoration->high};

    LIST_EACH (const Comparison, comparison, findings->comparisons) {
        if (!text_equal(comparison->metric, metric) ||
            !text_equal(comparison->baseline_level, LEVEL_RECORDED))
            continue;

        const MetricSummary *now =
            summary_metric(list_find(findings->variants, comparison->baseline), metric);
        Effects effects = {!now || isnan(then.low + now->mean.low) ? MAYBE_UNKNOWN
                           : lie_apart(then, now->mean, margin)    ? MAYBE_YES
                                                                   : MAYBE_NO,
                           verdict_differs(comparison->verdict)        ? MAYBE_YES
                           : comparison->verdict == VERDICT_EQUIVALENT ? MAYBE_NO
                                                                       : MAYBE_UNKNOWN};
        add_cause(findings->restore, metric, NULL, comparison->baseline, effects);
    }
}

static Cause join(Cause a, Cause b)
{
    return MIN(a, b) == CAUSE_SOFTWARE && MAX(a, b) > CAUSE_SOFTWARE ? CAUSE_BOTH : MAX(a, b);
}

void add_causes(Findings *findings, const Restoration *restoration, const Question *question)
{
    RestoreResult *result = findings->restore;

    LIST_EACH (const Conclusion, conclusion, findings->conclusions) {
        const Comparison *now = conclusion->replayed;
        if (is_at(conclusion, LEVEL_RECORDED))
            add_cause(result, now->metric, now->baseline, now->candidate,
                      effects_on_finding(conclusion,
                                         local_twin(findings->conclusions, conclusion->original)));
    }
    if (!findings->replay_of->findings)
        add_cause_of_mean(findings, restoration, question->margin);
    LIST_EACH (const FindingCause, found, result->causes)
        result->cause = join(result->cause, found->cause);
    LIST_EACH (const FindingCause, found, result->cause == CAUSE_UNKNOWN ? result->causes : NULL) {
        if (!result->reason)
            result->reason = g_strdup(found->reason);
    }
    if (result->causes)
        return;
    result->cause = CAUSE_UNKNOWN;
    result->reason = g_strdup("no finding was repeated");
}
