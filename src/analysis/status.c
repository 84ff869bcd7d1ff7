#include "analysis/status.h"

#include "analysis/claims.h"
#include "analysis/conclusions.h"
#include "base/text.h"
#include "stats/verdict.h"

static CkxCode status_of_runs(const cJSON *findings, char **error)
{
    const cJSON *variants = json_get(findings, "variants");
    bool any_available = false;

    JSON_EACH (variant, variants) {
        RowStatus status = row_status_named(json_text(variant, "status"));
        any_available = any_available || status != ROW_UNAVAILABLE;
        if (status > ROW_UNAVAILABLE) {
            *error = g_strdup_printf("%s: %s", json_text(variant, "name"),
                                     json_text_or(variant, "reason", "failed"));
            return CKX_FAILED;
        }
    }
    if (any_available)
        return CKX_OK;
    *error = g_strdup_printf("nothing could run here: %s",
                             json_text_or(json_first(variants), "reason", ""));
    return CKX_FAILED;
}

static CkxCode status_of_gate(const cJSON *findings, char **error)
{
    const cJSON *gate = json_get(findings, "gate");
    const char *outcome = json_text(gate, "outcome"), *reason = json_text(gate, "reason");

    if (!gate || text_equal(outcome, gate_name(GATE_PASSED)))
        return CKX_OK;

    bool tripped = text_equal(outcome, gate_name(GATE_TRIPPED)),
         undecided = text_equal(outcome, gate_name(GATE_UNDECIDED));
    *error = g_strdup_printf("the gate %s: %s",
                             tripped     ? "tripped"
                             : undecided ? "is undecided"
                                         : "cannot be judged",
                             reason);
    return tripped ? CKX_VERDICT : undecided ? CKX_NOT_SHOWN : CKX_FAILED;
}

static char *about_pair(const char *what, const cJSON *pair)
{
    if (!json_text(pair, "candidate"))
        return g_strdup_printf("%s: %s", what, json_text(pair, "reason"));
    return g_strdup_printf("%s: %s, [%s] over [%s]", what, json_text(pair, "metric"),
                           json_text(pair, "candidate"), json_text(pair, "baseline"));
}

static CkxCode status_of_what_broke(const cJSON *findings, char **error)
{
    const cJSON *claim = claim_with_outcome(findings, "broken");
    const cJSON *conclusion = overturned_conclusion(findings);

    if (conclusion)
        *error = about_pair(text_equal(json_text(conclusion, "outcome"), "reversed")
                                ? "a finding was reversed"
                                : "a finding vanished",
                            json_get(conclusion, "replayed"));
    else if (claim)
        *error = about_pair("a claim is broken", claim);
    return conclusion || claim ? CKX_VERDICT : CKX_OK;
}

static CkxCode status_of_what_is_open(const cJSON *findings, char **error)
{
    const cJSON *untested = claim_with_outcome(findings, "untested"),
                *undecided = claim_with_outcome(findings, "undecided");

    if (untested || undecided)
        *error = untested ? about_pair("a claim is untested", untested)
                          : about_pair("a claim is undecided", undecided);
    else if (replay_judged_nothing(findings) && !claim_with_outcome(findings, "held"))
        *error = g_strdup("the replay could judge none of the original's findings");
    else
        return CKX_OK;
    return CKX_NOT_SHOWN;
}

CkxCode analysis_status(const cJSON *findings, bool just_ran, char **error)
{
    if ((just_ran || json_get(findings, "gate")) && status_of_runs(findings, error) != CKX_OK)
        return CKX_FAILED;

    g_autofree char *of_gate = NULL;
    CkxCode gate = status_of_gate(findings, &of_gate);
    bool milder = gate == CKX_OK || gate == CKX_NOT_SHOWN;
    if (just_ran && milder && status_of_what_broke(findings, error) != CKX_OK)
        return CKX_VERDICT;
    if (just_ran && gate == CKX_OK)
        return status_of_what_is_open(findings, error);
    *error = g_steal_pointer(&of_gate);
    return gate;
}
