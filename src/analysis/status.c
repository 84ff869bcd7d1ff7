#include "analysis/status.h"

static CkxCode status_of_runs(const Findings *findings, char **error)
{
    const VariantSummary *first =
        list_length(findings->variants) ? findings->variants->pdata[0] : NULL;
    bool any_available = false;

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        any_available = any_available || variant->status != ROW_UNAVAILABLE;
        if (variant->status > ROW_UNAVAILABLE) {
            *error = g_strdup_printf("%s: %s", variant->name,
                                     variant->reason ? variant->reason : "failed");
            return CKX_FAILED;
        }
    }
    if (any_available)
        return CKX_OK;
    *error =
        g_strdup_printf("nothing could run here: %s", first && first->reason ? first->reason : "");
    return CKX_FAILED;
}

static CkxCode status_of_gate(const GateResult *gate, char **error)
{
    if (!gate || gate->outcome == GATE_PASSED)
        return CKX_OK;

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

static CkxCode status_of_what_broke(const Findings *findings, char **error)
{
    const ClaimResult *claim = findings_claim(findings, CLAIM_BROKEN);
    const Conclusion *conclusion = findings_overturned(findings);

    if (conclusion)
        *error = g_strdup_printf("a finding %s: %s, [%s] over [%s]",
                                 conclusion->outcome == CONCLUSION_REVERSED ? "was reversed"
                                                                            : "vanished",
                                 conclusion->replayed->metric, conclusion->replayed->candidate,
                                 conclusion->replayed->baseline);
    else if (claim)
        *error = about_claim(claim);
    return conclusion || claim ? CKX_VERDICT : CKX_OK;
}

static CkxCode status_of_what_is_open(const Findings *findings, char **error)
{
    const ClaimResult *claim = findings_claim(findings, CLAIM_UNTESTED);

    claim = claim ? claim : findings_claim(findings, CLAIM_UNDECIDED);
    if (claim)
        *error = about_claim(claim);
    else if (findings_replay_judged_nothing(findings) && !findings_claim(findings, CLAIM_HELD))
        *error = g_strdup("the replay could judge none of the original's findings");
    else
        return CKX_OK;
    return CKX_NOT_SHOWN;
}

CkxCode analysis_status(const Findings *findings, bool just_ran, char **error)
{
    if ((just_ran || findings->gate) && status_of_runs(findings, error) != CKX_OK)
        return CKX_FAILED;

    g_autofree char *of_gate = NULL;
    CkxCode gate = status_of_gate(findings->gate, &of_gate);
    bool milder = gate == CKX_OK || gate == CKX_NOT_SHOWN;
    if (just_ran && milder && status_of_what_broke(findings, error) != CKX_OK)
        return CKX_VERDICT;
    if (just_ran && gate == CKX_OK)
        return status_of_what_is_open(findings, error);
    *error = g_steal_pointer(&of_gate);
    return gate;
}
