#include "report/flaws.h"

GHashTable *flaws_of_variants(const Findings *findings)
{
    static const char *const outcomes[ROW_STATUSES] = {[ROW_UNAVAILABLE] = "could not run",
                                                       [ROW_FAILED] = "failed",
                                                       [ROW_TIMEOUT] = "timed out",
                                                       [ROW_WRONG_OUTPUT] = "wrong output"};
    GHashTable *flaws = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (const VariantSummary, variant, findings->variants) {
        const char *flaw = outcomes[variant->status] ? outcomes[variant->status]
                           : variant->invalid        ? "invalid"
                                                     : NULL;
        if (flaw)
            g_hash_table_insert(flaws, variant->name, (void *)flaw);
    }
    return flaws;
}
