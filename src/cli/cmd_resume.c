/* resume. */
#include <string.h>

#include "cli/cmd_targets.h"
#include "cli/given_secrets.h"
#include "cli/options.h"
#include "cli/planning.h"
#include "cli/present.h"
#include "run/pipeline.h"
#include "search/search.h"
#include "store/find.h"
#include "target/dispatch.h"

static Entry *latest_unfinished(const Store *store, GError **err)
{
    g_autoptr(Cid) cid = cid_new("local", "experiment", NULL);
    g_autoptr(GPtrArray) entries = store_list(store, cid, NULL);
    g_autofree char *latest = NULL;
    guint chosen = 0;

    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(GPtrArray) dirs = experiment_recordings(entries->pdata[i]);
        for (guint d = 0; d < dirs->len; d++) {
            const char *id = strrchr(dirs->pdata[d], '/') + 1;
            if (g_strcmp0(id, latest) > 0 &&
                (!recording_is_finished(dirs->pdata[d]) ||
                 (d + 1 == dirs->len && search_is_unfinished(entries->pdata[i])))) {
                g_free(latest);
                latest = g_strdup(id);
                chosen = i;
            }
        }
    }

    Entry *dispatched = dispatch_latest_experiment(store, latest);
    if (dispatched)
        return dispatched;
    if (!latest)
        error_set(err, CKX_NOT_FOUND, "no experiment in the local repo is unfinished");
    return latest ? g_ptr_array_steal_index(entries, chosen) : NULL;
}

static bool cmd_resume(Invocation *call, GError **err)
{
    g_autoptr(Entry) entry = call->operands->len ? operand_in(call, "experiment", err)
                                                 : latest_unfinished(call->store, err);
    GError *cut_short = NULL;

    if (!entry || !take_secrets_to_resume(call, entry, err))
        return false;
    if (has_work_on_targets(entry))
        return resume_on_targets(call, entry, err);

    Findings *findings = (search_is_unfinished(entry) ? search_complete : pipeline_complete)(
        entry, session_options(call), &cut_short);
    return present_outcome(call, findings, cut_short, err);
}

static const OptionGroup resume_options = {
    "Resuming",
    OPTIONS({"force", OPT_FLAG, NULL, "Go on although a file that the command names has changed."},
            {"env", OPT_MAP, "VALUE", "Supply a secret, which the record only names."},
            {"detach", OPT_FLAG, NULL, "Submit what Slurm still has to run, and do not wait."}),
};

const Command resume_command = {
    .name = "resume",
    .operands = "[experiment:NAME]",
    .summary = "Complete an interrupted experiment",
    .description = "Makes the runs that are still missing, in the planned order. With no name, it "
                   "takes the latest unfinished experiment of the local repo.",
    .most_operands = 1,
    .modules = "experiment",
    .executes = true,
    .groups = GROUPS(&resume_options, &trust_options),
    .run = cmd_resume,
};
