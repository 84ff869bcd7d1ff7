/* --bisect: the exit statuses that `git bisect run` understands. */
#include "base/text.h"
#include "cli/command.h"

enum { BISECT_SKIP = 125, BISECT_ABORT = 128 };

bool bisect_check(const Invocation *call, const cJSON *document, GError **err)
{
    return !json_yes(call->options, "bisect") || json_get(document, "gate") ||
           fail_usage(err, "--bisect needs --gate=PERCENT, which says what is bad");
}

static bool baselines_ran(const cJSON *result)
{
    JSON_EACH (comparison, json_get(result, "comparisons")) {
        JSON_EACH (variant, json_get(result, "variants")) {
            if (text_equal(json_text(variant, "name"), json_text(comparison, "baseline")) &&
                !text_equal(json_text(variant, "status"), "ok"))
                return false;
        }
    }
    return json_first(json_get(result, "comparisons")) != NULL;
}

/* git would take a mistyped flag or a broken baseline for a bad commit, and blame it. */
int bisect_status(const cJSON *result, int status, GError **error)
{
    const char *outcome = json_text(json_get(result, "gate"), "outcome");

    if (status == CKX_VERDICT || status == CKX_OK)
        return status;

    bool skips = outcome && baselines_ran(result);
    g_prefix_error(error, skips ? "skipping this revision: " : "stopping the bisection: ");
    return skips ? BISECT_SKIP : BISECT_ABORT;
}
