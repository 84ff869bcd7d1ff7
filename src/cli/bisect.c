#include "cli/bisect.h"

enum { BISECT_SKIP = 125, BISECT_ABORT = 128 };

static bool baselines_ran(const Findings *findings)
{
    LIST_EACH (const Comparison, comparison, findings->comparisons) {
        const VariantSummary *baseline = list_find(findings->variants, comparison->baseline);
        if (baseline && baseline->status != ROW_OK)
            return false;
    }
    return list_length(findings->comparisons);
}

/* git would take a mistyped flag or a broken baseline for a bad commit, and blame it. */
int bisect_exit_status(const Findings *findings, int status, GError **error)
{
    if (status == CKX_VERDICT || status == CKX_OK)
        return status;

    bool skips = findings && findings->gate && baselines_ran(findings);
    g_prefix_error(error, skips ? "skipping this revision: " : "stopping the bisection: ");
    return skips ? BISECT_SKIP : BISECT_ABORT;
}
