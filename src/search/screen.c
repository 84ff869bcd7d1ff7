#include "search/screen.h"

#include <math.h>

#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "run/builds.h"
#include "run/progress.h"
#include "run/references.h"
#include "run/workload.h"
#include "search/product.h"

/* {code: the level that first had it}, over the batches so far. */
static void recall_samples(GHashTable *firsts, const GPtrArray *stages)
{
    for (guint s = 0; s < stages->len; s++) {
        const SearchStage *stage = stages->pdata[s];
        for (guint i = 1; stage->kind == STAGE_SAMPLE && i < stage->variants->len; i++) {
            const TableVariant *variant = stage->variants->pdata[i];
            const char *code = json_text(variant_candidate(variant), "code");
            if (code && !g_hash_table_contains(firsts, code))
                g_hash_table_insert(firsts, (void *)code,
                                    (void *)json_text(variant->factors, "flags"));
        }
    }
}

static void discard_twins(Session *session, const History *history, const Proposal *proposal)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    guint index = 0;

    if (proposal->kind == STAGE_SAMPLE)
        recall_samples(firsts, history->stages);
    JSON_EACH (candidate, proposal->candidates) {
        Workload *workload = session->workloads->pdata[index];
        const char *code = json_text(candidate, "code");
        const char *twin = index++ && code ? g_hash_table_lookup(firsts, code) : NULL;
        g_autofree char *reason = twin ? g_strconcat("it has the same code as ", twin, NULL) : NULL;
        json_set_text(candidate, "same_as", twin);
        if (twin)
            workload_block(workload, ROW_UNAVAILABLE, reason);
        else if (code)
            g_hash_table_insert(firsts, (void *)code,
                                (void *)json_text(workload->variant->factors, "flags"));
    }
}

/* The confirmation stands on its own whatever changes, so this is no reason to stop. */
static void warn_if_changed(const GPtrArray *stages, const char *code)
{
    const char *before = NULL;

    for (guint s = 0; s < stages->len; s++) {
        const SearchStage *stage = stages->pdata[s];
        const char *then = json_text(variant_candidate(stage->variants->pdata[0]), "code");
        if (s && !text_equal(then, before))
            return;
        before = then;
    }
    if (!text_equal(code, before))
        warn("the baseline now builds to other code than when the search began; if its sources "
             "have changed, the earlier samples are of another program");
}

static bool check_baseline(const Session *session, const History *history, const Proposal *proposal,
                           GError **err)
{
    const Workload *workload = session->workloads->pdata[0];
    const cJSON *baseline = json_first(proposal->candidates);

    if (workload->blocked)
        return fail(err, "the baseline: %s", workload->reason);
    if (history->stages->len) {
        warn_if_changed(history->stages, json_text(baseline, "code"));
        return true;
    }
    if (!json_get(baseline, "code") && json_get(session->plan->document, "build"))
        return fail_usage(err, "--build wrote nothing to \"$CKX_VARIANT_DIR\"; a search needs each "
                               "build to go there, and the command to run it from there");
    if (!text_equal(json_text(baseline, "code"), json_text(baseline->next, "code")))
        warn("two builds of the baseline differ, so identical samples will not be recognised");
    return true;
}

bool screen_candidates(Session *session, const History *history, Proposal *proposal, GError **err)
{
    double started = monotonic_seconds();
    guint index = 0;

    if (!session_build(session, err))
        return false;
    JSON_EACH (candidate, proposal->candidates) {
        Workload *workload = session->workloads->pdata[index++];
        workload->candidate = candidate;
        if (workload->blocked == ROW_FAILED)
            json_set_bool(candidate, "build_failed", true);
        else if (!workload->blocked)
            describe_product(workload, candidate);
    }
    json_set_number(proposal->about, "build_seconds",
                    round((monotonic_seconds() - started) * 1000) / 1000);
    if (!check_baseline(session, history, proposal, err))
        return false;
    if (proposal->kind != STAGE_BASELINE && proposal->kind != STAGE_CONFIRM)
        discard_twins(session, history, proposal);
    return true;
}

void screen_tell_checks(const Session *session)
{
    const Workload *baseline = session->workloads->pdata[0];
    long long bytes = session->plan->same_output ? MAX(fs_size(baseline->out), 0) : 0;
    g_auto(GStrv) files = references_checked_files(session, baseline);
    g_autofree char *names = g_strjoinv(", ", files);

    if (bytes || *names)
        notice("A sample is taken to be right if it matches in %lld byte%s of stdout%s%s", bytes,
               bytes == 1 ? "" : "s", *names ? " and in " : "", names);
    else if (session->plan->same_output)
        warn("the baseline prints nothing and has no reference outputs, so a build that computes "
             "the wrong result will not be noticed; have the command print its result or a digest");
}
