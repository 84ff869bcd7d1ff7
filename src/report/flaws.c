#include "report/flaws.h"

#include "base/text.h"

GHashTable *flaws_of_variants(const Findings *findings)
{
    static const char *const outcomes[ROW_STATUSES] = {[ROW_UNAVAILABLE] = "could not run",
                                                       [ROW_FAILED] = "failed",
                                                       [ROW_TIMEOUT] = "timed out",
                                                       [ROW_WRONG_OUTPUT] = "failed a check"};
    GHashTable *flaws = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (const Warning, warning, findings->warnings)
        LIST_EACH (char, name,
                   text_equal(warning->kind, "unexpected_trend") ? warning->variants : NULL)
            g_hash_table_insert(flaws, name, "failed a check");
    LIST_EACH (const VariantSummary, variant, findings->variants)
        if (outcomes[variant->status])
            g_hash_table_insert(flaws, variant->name, (void *)outcomes[variant->status]);
    return flaws;
}
