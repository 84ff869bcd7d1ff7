#include "run/setup.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/json_print.h"
#include "base/shell.h"
#include "base/words.h"
#include "build/borrowed.h"
#include "bundle/adapt.h"
#include "bundle/layout.h"
#include "link/relinked.h"
#include "machine/device.h"
#include "record/experiment.h"
#include "run/availability.h"
#include "run/checkout.h"
#include "run/environments.h"
#include "run/restore.h"
#include "run/revision_builds.h"
#include "run/revision_programs.h"
#include "run/server.h"
#include "run/unused_settings.h"
#include "run/workload_program.h"
#include "secret/secrets.h"
#include "store/find.h"
#include "table/tails.h"

static char *path_in_cwd(const Workload *workload, const char *name, const char *fallback)
{
    return text_is_empty(name) ? fs_join(workload->dir, fallback) : fs_join(workload->cwd, name);
}

static bool take_line(Workload *workload, GError **err)
{
    char *line = workload->text =
        g_strstrip(g_strdup(workload->variant->cmd ? workload->variant->cmd : ""));

    if (!*line)
        return fail_usage(err, "there is nothing to run: name a program, as in program:NAME, "
                               "or give --cmd='COMMAND'");
    return shell_context(line) == SHELL_UNQUOTED || strchr(line, '#') || strstr(line, "<<") ||
           fail_usage(err, "the command `%s` has an unclosed quote", line);
}

/* Takes the failure. With `allowed`, what is only missing here leaves the other variants to run. */
static bool block_if_absent(Workload *workload, bool allowed, GError *failure, GError **err)
{
    if (!allowed || error_code(failure) != CKX_NOT_FOUND) {
        g_propagate_error(err, failure);
        return false;
    }
    workload_block(workload, ROW_UNAVAILABLE, failure->message);
    g_error_free(failure);
    return true;
}

static bool take_command(Session *session, Workload *workload, GError **err)
{
    workload->revision =
        session->revisions ? list_find(session->revisions->levels, workload->variant->rev) : NULL;
    if (!revision_take_program(session, workload, err))
        return false;
    revision_build_claim(session, workload);

    g_autofree char *copy = fs_join(workload->dir, "entry"),
                    *state = fs_join(workload->dir, "state");
    workload->cwd = workload->program ? program_work_dir(workload->program, copy)
                                      : g_strdup(workload->caller_dir);
    revisions_place(session, workload);
    workload->run_dir =
        session->plan->duet ? fs_join(workload->dir, "run") : g_strdup(session->run_dir);
    workload_setenv(workload, "CKX_RUN_DIR", workload->run_dir);
    workload_setenv(workload, "CKX_VARIANT_DIR", state);
    workload_setenv(workload, "PWD", workload->cwd);

    GError *failure = NULL;
    if (!((session->program || take_line(workload, &failure)) &&
          workload_take_conda(session, workload, &failure) &&
          (!session->program || workload_take_program(session, workload, &failure))) &&
        !block_if_absent(workload, session->options.bundle != NULL, failure, err))
        return false;

    g_autofree char *line = workload->text;
    workload->text = g_strjoin(" ", line ? line : "", workload->variant->args, NULL);
    workload->out = path_in_cwd(workload, workload->run_time->run_cmd_out1, "stdout");
    workload->err = path_in_cwd(workload, workload->run_time->run_cmd_out2, "stderr");
    workload->timer_file =
        path_in_cwd(workload, workload->run_time->fine_grain_timer_file, "timer.json");
    workload_setenv(workload, "CKX_TIMER_FILE", workload->timer_file);
    return true;
}

static const GPtrArray *devices_for(Session *session, const Workload *workload, GError **err)
{
    g_autoptr(cJSON) variables = workload_variables(workload, 0);
    g_autoptr(GString) key = g_string_new(NULL);

    /* Only some variables can change which devices there are. */
    JSON_EACH (variable, variables) {
        if (!text_after(variable->string, "CK_"))
            g_string_append_printf(key, " %s=%s", variable->string, variable->valuestring);
    }

    GPtrArray *devices = g_hash_table_lookup(session->devices, key->str);
    if (devices)
        return devices;

    /* Variables can load code, and a dry run has no consent to run any. */
    g_auto(GStrv) all =
        session->options.dry_run ? g_get_environ() : workload_environment_with(workload, variables);
    g_auto(GStrv) kept = g_new0(char *, 1);
    /* A driver may set up its cache as it starts, and a cold cache must stay untouched. */
    WORDS_EACH (variable, all) {
        if (!strstr(variable, session->work_dir))
            words_add(&kept, variable);
    }
    if ((devices = devices_list(kept, err)))
        g_hash_table_insert(session->devices, g_strdup(key->str), devices);
    return devices;
}

static bool needs_device(const RunTime *run_time)
{
    g_autofree char *need = json_scalar_text(run_time->need_compute_device);
    return !text_is_empty(need) && !text_equal(need, "no");
}

/* Where a program says which of its commands use a device, the others do not. */
static bool takes_device(const Workload *workload, bool asked)
{
    LIST_EACH (const ProgramCommand, command,
               workload->program ? workload->program->commands : NULL) {
        if (needs_device(&command->run_time))
            return needs_device(workload->run_time);
    }
    return asked;
}

static bool choose_device(Session *session, Workload *workload, GError **err)
{
    g_autofree char *wanted = workload_fill(workload, workload->variant->device);
    GError *failure = NULL;

    if (session->options.compile_only || !takes_device(workload, wanted != NULL))
        return true;

    const GPtrArray *devices = devices_for(session, workload, err);
    if (!devices)
        return false;
    if (!(workload->device = devices_choose(devices, wanted, &failure)))
        return block_if_absent(workload, true, failure, err);
    workload_setenv(workload, "CK_COMPUTE_PLATFORM_ID", workload->device->platform_id);
    workload_setenv(workload, "CK_COMPUTE_DEVICE_ID", workload->device->device_id);
    return true;
}

static bool add_workload(Session *session, guint index, GError **err)
{
    static const RunTime no_run_time;
    Variant *variant = session->variants->pdata[index];
    Workload *workload = list_add(&session->workloads, g_new(Workload, 1));

    *workload = (Workload){
        .plan = session->plan,
        .variant = variant,
        .asked = session->asked ? session->asked->pdata[index] : variant->settings,
        .program = session->program,
        .run_time = &no_run_time,
        .caller_dir = session->caller_dir,
        .deps = dependency_list_new(),
        .environment = g_get_environ(),
        .tails = tails_wanted(session->plan->document),
        /* Equal lengths give every variant the same size of environment, and so the same stack. */
        .dir = g_strdup_printf("%s/%05u", session->work_dir, index),
    };
    if (!workload_restore(session, workload, variant, err) || !take_command(session, workload, err))
        return false;

    g_autofree char *settings = json_print(variant->settings, JSON_COMPACT);
    workload->uses_seed = strstr(workload->text, "{seed") || strstr(settings, "{seed");
    return server_check(workload, err) && choose_device(session, workload, err);
}

static bool load_program(Session *session, GError **err)
{
    g_autoptr(Entry) entry = store_find_in(session->store, "program", session->plan->program, err);

    if (!entry || !session_may_run(session, entry, err) ||
        !(session->program = program_load(g_steal_pointer(&entry), err)))
        return false;
    LIST_EACH (const Borrowed, borrowed, session->program->borrowed) {
        if (borrowed->entry && !session_may_run(session, borrowed->entry, err))
            return false;
    }
    return true;
}

static bool require_planned_secrets(const Session *session, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    LIST_EACH (const Variant, variant, session->variants)
        placeholders_list_json(variant->settings, names);
    return secrets_require(names, session->options.dry_run ? NULL : err) ||
           session->options.dry_run;
}

/* A recorded program has placeholders too, but a plan may well override them. */
static bool require_programs_secrets(const Session *session, GError **err)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    LIST_EACH (const Workload, workload, session->program ? session->workloads : NULL) {
        if (workload->blocked)
            continue;

        g_autoptr(cJSON) run = workload_variables(workload, 0),
                         build = workload_build_variables(workload);
        placeholders_list_json(run, names);
        placeholders_list_json(build, names);
        placeholders_list(workload->text, names);
        placeholders_list(workload->build->script, names);
        placeholders_list_json(workload->run_time->stated, names);
    }
    return session->options.dry_run || secrets_require(names, err);
}

static bool list_variants(Session *session, GError **err)
{
    const Bundle *bundle = session->options.bundle;

    session->variants =
        bundle ? bundle_variants(bundle, session->plan, err) : plan_variants(session->plan, err);
    if (!session->variants || !bundle)
        return session->variants != NULL;
    session->asked = bundle_adapt_variants(bundle, session->variants);
    return session->variants->len || fail(err, "the plan has none of the variants asked for");
}

static bool resolve_variants(Session *session, GError **err)
{
    const Bundle *bundle = session->options.bundle;

    if (!list_variants(session, err) || !require_planned_secrets(session, err) ||
        (session->plan->program && !load_program(session, err)) || !revisions_open(session, err))
        return false;
    session_read_conda(session);
    for (guint i = 0; i < session->variants->len; i++) {
        if (!add_workload(session, i, err))
            return false;
    }

    bool narrowed =
        bundle && (block_unavailable(bundle, session->workloads) || json_first(bundle->only));
    return require_programs_secrets(session, err) &&
           (narrowed || session->options.partial || session->plan->only ||
            check_all_is_used(session, err));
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
        .relinked = g_ptr_array_new_with_free_func((GDestroyNotify)relinked_free),
        .resolver = resolver_new(store, (ResolverOptions){options.consent, options.dry_run}),
        .environments = dependency_list_new(),
        .revised_programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free),
        .governors = governors_new(),
        .hashes = hash_cache_new(),
        .before_builds = hash_cache_new(),
        .resolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                          (GDestroyNotify)g_ptr_array_unref),
        .devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                         (GDestroyNotify)g_ptr_array_unref),
    };
    session->work_dir = recording_work_dir(session->id);
    session->run_dir = fs_join(session->work_dir, "run");
    return resolve_variants(session, err) ? g_steal_pointer(&session) : NULL;
}

Session *session_from_bundle(Bundle *bundle, const Store *store, SessionOptions options,
                             const char *id, GError **err)
{
    g_autofree char *own_id = id ? g_strdup(id) : recording_id_new();
    g_autofree char *work = recording_work_dir(own_id), *top = fs_join(work, LAID_OUT_DIR),
                    *twin = fs_join(work, LAID_OUT_TWIN_DIR);
    g_autoptr(Plan) plan = bundle_plan(bundle, err);
    bool has_twin = plan && bundle->restore && plan_has_twin(plan);
    g_autofree char *twin_dir = has_twin ? bundle_lay_out(bundle, store, twin, true, err) : NULL;
    g_autofree char *folder = plan && (twin_dir || !has_twin)
                                  ? bundle_lay_out(bundle, store, top, options.dry_run, err)
                                  : NULL;

    /* The repo that the plan names is the first machine's. */
    const char *colon = plan && plan->program ? strrchr(plan->program, ':') : NULL;
    if (colon)
        memmove(plan->program, colon + 1, strlen(colon));
    options.bundle = bundle;

    Session *session =
        folder ? session_new(&bundle->store, g_steal_pointer(&plan), options, own_id, folder, err)
               : NULL;
    if (session)
        session->keep_work_dir = id != NULL;
    else if (!id)
        fs_remove_tree(work, NULL);
    return session;
}
