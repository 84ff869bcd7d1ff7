#include "run/session.h"

#include <string.h>

#include "base/fs_draft.h"
#include "base/fs_tree.h"
#include "link/kept.h"
#include "machine/machine.h"

void session_free(Session *session)
{
    g_ptr_array_unref(session->relinked);
    LIST_EACH (const Workload, workload, session->keep_work_dir ? NULL : session->workloads) {
        if (workload->cached)
            fs_discard(workload->dir, NULL);
    }
    if (!session->keep_work_dir)
        fs_remove_tree(session->work_dir, NULL);
    g_ptr_array_unref(session->workloads);
    g_clear_pointer(&session->variants, g_ptr_array_unref);
    g_clear_pointer(&session->asked, g_ptr_array_unref);
    g_clear_pointer(&session->program, program_free);
    g_ptr_array_unref(session->revised_programs);
    g_clear_pointer(&session->gathered, bundle_free);
    revisions_free(session->revisions);
    revision_answer_free(session->located);
    cJSON_Delete(session->included);
    g_hash_table_unref(session->hashes);
    g_hash_table_unref(session->before_builds);
    g_hash_table_unref(session->resolved);
    g_hash_table_unref(session->devices);
    cJSON_Delete(session->references);
    g_ptr_array_unref(session->environments);
    resolver_free(session->resolver);
    governors_free(session->governors);
    plan_free(session->plan);
    g_free(session->id);
    g_free(session->caller_dir);
    g_free(session->work_dir);
    g_free(session->run_dir);
    g_free(session);
}

bool session_may_run(const Session *session, const Entry *entry, GError **err)
{
    return session->options.dry_run || entry_check_trust(entry, session->options.consent, err);
}

bool session_only_looks(const Session *session)
{
    return session->options.dry_run && !session->options.makes_environments;
}

void session_cpus(const Session *session, guint8 *cpus)
{
    if (session->plan->pinned)
        memcpy(cpus, session->plan->cpus, sizeof session->plan->cpus);
    else
        machine_allowed_cpus(cpus, LAUNCH_MAX_CPUS);
}

int session_jobs(const Session *session)
{
    return session->options.jobs ? session->options.jobs : (int)g_get_num_processors();
}

char *session_links(const Session *session)
{
    return fs_join(session->work_dir, LINKS_DIR);
}

MemorySampling session_memory_sampling(const Session *session)
{
    return plan_names_metric(session->plan, "peak_rss") ? SAMPLE_CLOSELY : SAMPLE_LIGHTLY;
}
