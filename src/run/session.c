#include "run/session.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "bundle/adapt.h"
#include "bundle/availability.h"
#include "bundle/bundle.h"
#include "bundle/checkout.h"
#include "bundle/revisions.h"
#include "machine/machine.h"
#include "record/experiment.h"
#include "run/workload.h"
#include "run/workload_program.h"
#include "secret/secrets.h"
#include "store/lookup.h"

static void note_names(const Variant *variant, const char *text, cJSON *used)
{
    g_free(variant_fill(variant, text, false, 0, used));
}

/* A setting that nothing reads would give variants that only look different. */
static bool check_settings_are_used(Session *session, cJSON *used, GError **err)
{
    for (guint i = 0; i < session->variants->len; i++) {
        const Variant *variant = session->variants->pdata[i];
        JSON_EACH (setting, variant->settings)
            note_names(variant, setting->valuestring, used);
        if (!resolver_check_names(session->resolver, bundle_asked_settings(session, variant), err))
            return false;
    }
    JSON_EACH (parameter, session->plan->parameters) {
        const char *name = parameter->valuestring;
        g_autofree char *suggestion =
            text_suggestion(name, "", WORDS("cmd_key", "flags", "device"));
        /* What a named level sets may be for a level that this run leaves out. */
        bool spare = json_get(session->plan->document, "narrowed") &&
                     !json_at(session->plan->document, "vary", name, NULL);
        if (!spare && !json_has_text(used, name))
            return fail_usage(err,
                              "\"%s\" is varied%s, but no command uses {%s}; for an environment "
                              "variable, vary env.%s",
                              name, suggestion, name, name);
    }

    bool compiles = session->program && program_is_compiled(session->program);
    for (guint i = 0; i < session->variants->len; i++) {
        const cJSON *settings = ((Variant *)session->variants->pdata[i])->settings;
        for (const char *const *key = WORDS("flags", "lflags"); *key; key++) {
            if (!compiles && json_get(settings, *key) && !json_has_text(used, *key))
                return fail_usage(
                    err,
                    "%s would have no effect: ckx compiles nothing here, and no command uses {%s}",
                    *key, *key);
        }
        if (!session->program &&
            (json_get(settings, "dataset_uoa") || json_get(settings, "dataset_file")))
            return fail_usage(err, "a dataset goes with a program; give a command its file's path");
        if (json_get(settings, session->program ? "cmd" : "cmd_key"))
            return fail_usage(err, "cmd_key goes with a program, and cmd stands in for one");
    }
    return true;
}

static bool load_program(Session *session, GError **err)
{
    g_autoptr(Entry) entry = store_find_in(session->store, "program", session->plan->program, err);

    /* A dry run executes nothing of the entry's. */
    if (!entry ||
        (!session->options.dry_run && !entry_check_trust(entry, session->options.consent, err)))
        return false;
    session->program = program_load(g_steal_pointer(&entry), err);
    return session->program != NULL;
}

static bool check_device_is_used(const Session *session, GError **err)
{
    const Workload *ignoring = NULL;

    for (guint i = 0; i < session->workloads->len; i++) {
        const Workload *workload = session->workloads->pdata[i];
        if (workload->device || workload->blocked)
            return true;
        if (json_get(workload->variant->settings, "device"))
            ignoring = workload;
    }
    return !ignoring || session->options.compile_only ||
           fail_usage(err,
                      "device would have no effect: the command %s uses no OpenCL "
                      "device; choose another with --cmd_key",
                      ignoring->command->string);
}

static bool require_planned_secrets(const Session *session, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    for (guint i = 0; i < session->variants->len; i++)
        placeholders_list_json(((Variant *)session->variants->pdata[i])->settings, names);
    return secrets_require(names, session->options.dry_run ? NULL : err) ||
           session->options.dry_run;
}

/* A recorded program has placeholders too, but a plan may well override them. */
static bool require_programs_secrets(const Session *session, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    for (guint i = 0; session->program && i < session->workloads->len; i++) {
        const Workload *workload = session->workloads->pdata[i];
        if (workload->blocked)
            continue;

        g_autoptr(cJSON) run = workload_variables(session, workload, 0),
                         build = workload_build_variables(session, workload);
        placeholders_list_json(run, names);
        placeholders_list_json(build, names);
        placeholders_list(workload->text, names);
        placeholders_list(workload->build->script, names);
        placeholders_list_json(workload_run_time(workload), names);
    }
    return session->options.dry_run || secrets_require(names, err);
}

static bool resolve_variants(Session *session, GError **err)
{
    g_autoptr(cJSON) used = cJSON_CreateArray();

    session->variants = plan_variants(session->plan, err);
    if (!session->variants ||
        (session->options.bundle && !bundle_adapt_variants(session->options.bundle, session, err)))
        return false;
    if (!require_planned_secrets(session, err) ||
        (session->plan->program && !load_program(session, err)) || !revisions_open(session, err))
        return false;
    for (guint i = 0; i < session->variants->len; i++) {
        Workload *workload = workload_new(session, session->variants->pdata[i], i, used, err);
        if (!workload)
            return false;
        g_ptr_array_add(session->workloads, workload);
    }
    if (session->options.bundle)
        bundle_mark_unavailable(session->options.bundle, session);
    if (!require_programs_secrets(session, err))
        return false;
    if (session->options.partial || json_get(session->plan->document, "only") ||
        (session->options.bundle && bundle_is_partial(session->options.bundle, session)))
        return true;
    return check_settings_are_used(session, used, err) && check_device_is_used(session, err) &&
           check_ck_options_are_used(session, err);
}

Session *session_new(const Store *store, Plan *plan, SessionOptions options, const char *id,
                     const char *caller_dir, GError **err)
{
    g_autoptr(Session) session = g_new(Session, 1);

    *session = (Session){
        .store = store,
        .options = options,
        .id = id ? g_strdup(id) : recording_id_new(),
        .caller_dir = caller_dir ? g_strdup(caller_dir) : g_get_current_dir(),
        .keep_work_dir = id != NULL,
        .opened = g_get_real_time(),
        .plan = plan,
        .workloads = g_ptr_array_new_with_free_func((GDestroyNotify)workload_free),
        .resolver = resolver_new(store, (ResolverOptions){options.consent, options.dry_run}),
        .governors = governors_new(),
        .resolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                          (GDestroyNotify)g_ptr_array_unref),
        .memo =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete),
    };
    session->work_dir = recording_work_dir(session->id);
    session->run_dir = fs_join(session->work_dir, "run");
    return resolve_variants(session, err) ? g_steal_pointer(&session) : NULL;
}

void session_free(Session *session)
{
    if (!session->keep_work_dir)
        fs_remove_tree(session->work_dir, NULL);
    g_ptr_array_unref(session->workloads);
    g_clear_pointer(&session->variants, g_ptr_array_unref);
    g_clear_pointer(&session->program, program_free);
    g_clear_pointer(&session->gathered, bundle_free);
    cJSON_Delete(session->revisions);
    g_hash_table_unref(session->resolved);
    g_hash_table_unref(session->memo);
    cJSON_Delete(session->references);
    resolver_free(session->resolver);
    governors_free(session->governors);
    plan_free(session->plan);
    g_free(session->id);
    g_free(session->caller_dir);
    g_free(session->work_dir);
    g_free(session->run_dir);
    g_free(session);
}

void session_cpus(const Session *session, guint8 *cpus)
{
    if (session->plan->pinned)
        memcpy(cpus, session->plan->cpus, sizeof session->plan->cpus);
    else
        machine_allowed_cpus(cpus, LAUNCH_MAX_CPUS);
}

MemorySampling session_memory_sampling(const Session *session)
{
    for (const char *const *key = WORDS("metric", "gate", "claims", "checks", "pareto", "fit",
                                        "scaling", "questions", "side_by_side");
         *key; key++) {
        const cJSON *asked = json_get(session->plan->document, *key);
        g_autofree char *text = asked ? json_print(asked, JSON_COMPACT) : NULL;
        if (text && strstr(text, "peak_rss"))
            return SAMPLE_CLOSELY;
    }
    return SAMPLE_LIGHTLY;
}

const cJSON *session_recall(Session *session, const char *const *key)
{
    g_autofree char *joined = g_strjoinv("\n", (char **)key);
    return g_hash_table_lookup(session->memo, joined);
}

const cJSON *session_remember(Session *session, const char *const *key, cJSON *value)
{
    if (value)
        g_hash_table_insert(session->memo, g_strjoinv("\n", (char **)key), value);
    return value;
}

const char *session_hash_file(Session *session, const char *path, GError **err)
{
    const cJSON *known = session_recall(session, WORDS("file", path));
    g_autofree char *sum = known ? NULL : hash_file(path, err);

    if (sum)
        known = session_remember(session, WORDS("file", path), cJSON_CreateString(sum));
    return cJSON_GetStringValue(known);
}
