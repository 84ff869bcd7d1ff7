#include "analysis/status.h"

static char *why_runs_failed(const Findings *findings)
{
    const VariantSummary *first =
        list_length(findings->variants) ? findings->variants->pdata[0] : NULL;
    bool any_available = false;

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        any_available = any_available || variant->status != ROW_UNAVAILABLE;
        if (variant->status > ROW_UNAVAILABLE)
            return g_strdup_printf("%s: %s", variant->name,
                                   variant->reason ? variant->reason : "failed");
    }
    if (any_available)
        return NULL;
    return g_strdup_printf("nothing could run here: %s",
                           first && first->reason ? first->reason : "");
}

static CkxCode status_of_gate(const GateResult *gate, char **error)
{
    bool tripped = gate->outcome == GATE_TRIPPED, undecided = gate->outcome == GATE_UNDECIDED;

    *error = g_strdup_printf("the gate %s: %s",
                             tripped     ? "tripped"
                             : undecided ? "is undecided"
                                         : "cannot be judged",
                             gate->reason);
    return tripped ? CKX_VERDICT : undecided ? CKX_NOT_SHOWN : CKX_FAILED;
}

static char *about_claim(const ClaimResult *claim)
{
    const char *outcome = claim_outcome_names[claim->outcome];

    if (!claim->candidate)
        return g_strdup_printf("a claim is %s: %s", outcome, claim->reason);
    return g_strdup_printf("a claim is %s: %s, [%s] over [%s]", outcome, claim->metric,
                           claim->candidate, claim->baseline);
}

static char *what_broke(const Findings *findings)
{
    const ClaimResult *claim = findings_claim(findings, CLAIM_BROKEN);
    const Conclusion *conclusion = findings_overturned(findings);

    if (!conclusion)
        return claim ? about_claim(claim) : NULL;
    return g_strdup_printf("a finding %s: %s, [%s] over [%s]",
                           conclusion->outcome == CONCLUSION_REVERSED ? "was reversed" : "vanished",
                           conclusion->replayed->metric, conclusion->replayed->candidate,
                           conclusion->replayed->baseline);
}

/* Whether this replays a record that compared variants, and could judge none of its findings. */
static bool replay_judged_nothing(const Findings *findings)
{
    LIST_EACH (const Conclusion, conclusion, findings->conclusions)
        if (conclusion->outcome != CONCLUSION_UNCONFIRMED)
            return false;
    return findings->replay_of && (findings->replay_of->findings || findings->replay_of->narrowed);
}

static char *what_is_open(const Findings *findings)
{
    const ClaimResult *claim = findings_claim(findings, CLAIM_UNTESTED);

    claim = claim ? claim : findings_claim(findings, CLAIM_UNDECIDED);
    if (claim)
        return about_claim(claim);
    if (findings->restore && findings->restore->mode != RESTORE_NO &&
        findings->restore->ran_on == RAN_ON_OTHER)
        return g_strdup("the replay did not run on the recorded software");
    if (replay_judged_nothing(findings) && !findings_claim(findings, CLAIM_HELD))
        return g_strdup("the replay could judge none of the original's findings");
    return NULL;
}

CkxCode analysis_status(const Findings *findings, bool just_ran, char **error)
{
    GateOutcome gate = findings->gate ? findings->gate->outcome : GATE_PASSED;

    if ((just_ran || findings->gate) && (*error = why_runs_failed(findings)))
        return CKX_FAILED;
    if (just_ran && gate < GATE_TRIPPED && (*error = what_broke(findings)))
        return CKX_VERDICT;
    if (gate != GATE_PASSED)
        return status_of_gate(findings->gate, error);
    *error = just_ran ? what_is_open(findings) : NULL;
    return *error ? CKX_NOT_SHOWN : CKX_OK;
}
