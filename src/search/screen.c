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

/* `firsts` has the first candidate with each code. Gives that one, if this is not it. */
static const SearchCandidate *twin_of(GHashTable *firsts, const SearchCandidate *candidate)
{
    const SearchCandidate *twin =
        candidate->code ? g_hash_table_lookup(firsts, candidate->code) : NULL;

    if (candidate->code && !twin)
        g_hash_table_insert(firsts, candidate->code, (void *)candidate);
    return twin;
}

static void discard_twins(Session *session, const SearchHistory *history, const Proposal *proposal)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);

    LIST_EACH (const SearchStage, stage,
               proposal->stage->kind == STAGE_SAMPLE ? history->stages : NULL) {
        for (guint i = 1; stage->kind == STAGE_SAMPLE && i < stage->variants->len; i++)
            twin_of(firsts, candidate_of(stage->variants->pdata[i]));
    }
    for (guint i = 0; i < proposal->candidates->len; i++) {
        SearchCandidate *candidate = proposal->candidates->pdata[i];
        const SearchCandidate *twin = twin_of(firsts, candidate);
        /* The baseline runs in any case, and stands for its code. */
        if (twin && !i)
            g_hash_table_insert(firsts, candidate->code, candidate);
        if (!twin || !i)
            continue;
        candidate->same_as = flags_name(twin->flags);

        g_autofree char *reason = g_strconcat("it has the same code as ", candidate->same_as, NULL);
        workload_block(session->workloads->pdata[i], ROW_UNAVAILABLE, reason);
    }
}

/* The confirmation stands on its own whatever changes, so this is no reason to stop. */
static void warn_if_changed(const GPtrArray *stages, const char *code)
{
    const char *before = NULL;

    for (guint s = 0; s < stages->len; s++) {
        const SearchStage *stage = stages->pdata[s];
        const char *then = candidate_of(stage->variants->pdata[0])->code;
        if (s && !text_equal(then, before))
            return;
        before = then;
    }
    if (!text_equal(code, before))
        warn("the baseline now builds to other code than when the search began; if its sources "
             "have changed, the earlier samples are of another program");
}

static bool check_baseline(const Session *session, const SearchHistory *history,
                           const Proposal *proposal, GError **err)
{
    const Workload *workload = session->workloads->pdata[0];
    const SearchCandidate *baseline = proposal->candidates->pdata[0];

    if (workload->blocked)
        return fail(err, "the baseline: %s", workload->reason);
    if (history->stages->len) {
        warn_if_changed(history->stages, baseline->code);
        return true;
    }
    if (!baseline->code && session->plan->build)
        return fail_usage(err, "--build wrote nothing to \"$CKX_VARIANT_DIR\"; a search needs each "
                               "build to go there, and the command to run it from there");

    const SearchCandidate *again = proposal->candidates->pdata[1];
    if (!text_equal(baseline->code, again->code))
        warn("two builds of the baseline differ, so identical samples will not be recognised");
    return true;
}

bool screen_candidates(Session *session, const SearchHistory *history, Proposal *proposal,
                       GError **err)
{
    double started = monotonic_seconds();
    guint index = 0;

    if (!session_build(session, err))
        return false;
    LIST_EACH (SearchCandidate, candidate, proposal->candidates) {
        Workload *workload = session->workloads->pdata[index++];
        workload->search_candidate = candidate;
        candidate->build_failed = workload->blocked == ROW_FAILED;
        if (!workload->blocked)
            describe_product(workload, candidate);
    }
    proposal->stage->build_seconds = round((monotonic_seconds() - started) * 1000) / 1000;
    if (!check_baseline(session, history, proposal, err))
        return false;
    if (proposal->stage->kind != STAGE_BASELINE && proposal->stage->kind != STAGE_CONFIRM)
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
               text_plural(bytes), *names ? " and in " : "", names);
    else if (session->plan->same_output)
        warn("the baseline prints nothing and has no reference outputs, so a build that computes "
             "the wrong result will not be noticed; have the command print its result or a digest");
}
