#include "run/provenance.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/shell.h"
#include "base/words.h"
#include "bundle/gather.h"
#include "bundle/stored.h"
#include "deps/deps.h"
#include "machine/machine.h"
#include "run/calibration.h"
#include "secret/secrets.h"
#include "table/facts.h"

/* The program and its command, the settings, and the plan's options that CK has names for. */
static cJSON *choices_of(const Workload *workload)
{
    const Plan *plan = workload->plan;
    cJSON *choices = cJSON_CreateObject();

    json_set_text(choices, "program", workload->program ? workload->program->entry->name : NULL);
    json_merge(choices, workload->asked);
    json_set_text(choices, "cmd_key", workload->command ? workload->command->name : NULL);
    if (!workload->build)
        return choices;
    json_set_text(choices, "speed", plan->speed ? "yes" : NULL);
    json_set_text(choices, "size", plan->size ? "yes" : NULL);
    json_set_text(choices, "static", plan->link_static ? "yes" : NULL);
    JSON_EACH (define, plan->compiler_vars) {
        g_autofree char *key = g_strconcat("compiler_vars.", define->string, NULL),
                        *value = json_scalar_text(define);
        json_set_text(choices, key, value);
    }
    return choices;
}

static GStrv copy_unless_empty(GStrv steps)
{
    return steps && *steps ? g_strdupv(steps) : NULL;
}

static void add_program(const Workload *workload, VariantDescription *description)
{
    calibration_describe(workload, description);
    description->pre_process = copy_unless_empty(workload->pre_process);
    description->post_process = copy_unless_empty(workload->post_process);
    description->compile_script = g_strdup(workload->build->script);
    description->build_key = g_strdup(workload->build->key);
    description->labels = json_copy(workload->program->summary_metrics);
}

VariantDescription *describe_workload(Workload *workload)
{
    const Variant *variant = workload->variant;
    const Revision *revision = workload->revision;
    VariantDescription *description = description_new();

    workload_bind(workload, 0);
    description->name = g_strdup(variant->name);
    description->factors = json_copy(variant->factors);
    description->choices = choices_of(workload);
    description->command = shell_join(AS_WORDS(workload->argv));
    description->argv = g_strdupv(workload->argv);
    description->env = workload_variables(workload, 0);
    description->build = workload_fill_command(workload, variant->build, 0);
    description->prepare = workload_fill_command(workload, variant->prepare, 0);
    description->serve = workload_fill_command(workload, variant->serve, 0);
    description->ready = workload_fill_command(workload, variant->ready, 0);
    description->device = struct_copy(&device_type, workload->device);
    if (workload->blocked == ROW_UNAVAILABLE)
        description->unavailable = g_strdup(workload->reason);
    if (revision)
        description->revision =
            struct_copy(&git_state_type, &(GitState){revision->commit, revision->subject,
                                                     revision->dirty ? MAYBE_YES : MAYBE_NO,
                                                     .tree = revision->tree});
    if (workload->build || workload->conda)
        description->dependencies = deps_recorded(workload->deps);
    if (workload->build)
        add_program(workload, description);
    return description;
}

static void add_named_files(Session *session, const Workload *workload,
                            VariantDescription *description)
{
    g_autoptr(cJSON) files = cJSON_CreateObject();

    workload_examine(workload, NULL, files);
    description->files = cJSON_CreateObject();
    JSON_EACH (file, files)
        json_set_text(description->files, file->string,
                      hash_cache_get(session->hashes, file->valuestring, NULL));
}

static CompileResult *describe_compilation(const Workload *workload)
{
    const CompileResult *found = workload->build->compilation;
    CompileResult *result = found ? struct_copy(&compile_result_type, found) : compile_result_new();
    bool built = workload->blocked != ROW_FAILED;

    result->compilation_success = g_strdup(built ? "yes" : "no");
    result->compilation_success_bool = built ? MAYBE_YES : MAYBE_NO;
    result->joined_compiler_flags =
        g_strdup(workload->variant->flags ? workload->variant->flags : "");
    return result;
}

static void add_dataset(Session *session, const Dataset *dataset, VariantDescription *description)
{
    g_autoptr(cJSON) identity = cJSON_CreateObject();

    entry_identify(dataset->entry, identity);
    description->dataset = recorded_dataset_read(identity);
    g_free(description->dataset->path);
    description->dataset->path = g_strdup(dataset->folder);
    description->dataset->file = g_strdup(dataset->chosen);
    WORDS_EACH (name, dataset->files) {
        g_autofree char *path = fs_join(dataset->folder, name),
                        *key = g_strconcat("dataset/", name, NULL);
        json_set_text(json_object_at(&description->files), key,
                      hash_cache_get(session->hashes, path, NULL));
    }
}

/* Those that the commands take from the caller: the others are the plan's, or ckx's own. */
static void add_named_variables(const Workload *workload, VariantDescription *description)
{
    g_autofree char *text =
        g_strjoin("\n", description->command, description->build ? description->build : "",
                  description->serve ? description->serve : "", description->prepare, NULL);
    g_auto(GStrv) names = shell_variables_named(text);

    WORDS_EACH (name, names) {
        const char *value = g_getenv(name);
        if (value && !text_after(name, "CKX_") && !text_equal(name, "PWD") &&
            !json_get(description->env, name) &&
            text_equal(value, g_environ_getenv(workload->run_environment, name)))
            json_set_text(json_object_at(&description->named_variables), name, value);
    }
}

static VariantDescription *describe_variant(Session *session, Workload *workload,
                                            const RecordingHeader *header)
{
    VariantDescription *description = describe_workload(workload);

    description->point = uid_random();
    description->candidate = struct_copy(&search_candidate_type, workload->search_candidate);
    description->built = struct_copy(&build_digests_type, workload->built);
    description->layouts = struct_copy(&layout_info_type, workload->layouts);
    if (workload->build && program_is_compiled(workload->program) &&
        workload->blocked != ROW_UNAVAILABLE)
        description->compile = describe_compilation(workload);
    if (!workload->blocked)
        add_named_files(session, workload, description);
    if (workload->dataset)
        add_dataset(session, workload->dataset, description);
    add_named_variables(workload, description);
    /* A variant goes by what the plan calls it, also on a host that has secrets of its own. */
    if (conceal_struct(&description_type, description)) {
        g_free(description->name);
        cJSON_Delete(description->factors);
        description->name = g_strdup(workload->variant->name);
        description->factors = json_copy(workload->variant->factors);
    }

    g_autoptr(cJSON) dependencies = deps_identities(workload->deps);
    description->identity = facts_identity(header, description, dependencies);
    return description;
}

/* Takes only what the session's dependencies were resolved to. */
static Bundle *gather(Session *session, GError **err)
{
    g_autoptr(Bundle) bundle = bundle_new(session->plan->document, session->caller_dir);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Gathering gathering = {bundle,
                           session->plan,
                           session->store,
                           session->hashes,
                           .before_builds = session->before_builds,
                           .located = session->located,
                           .quiet = session->role.follows_another};
    const Program *program = session->program;

    if (program && !gather_program(&gathering, program, err))
        return NULL;
    LIST_EACH (const Workload, workload, session->workloads) {
        if (workload->ran_build)
            gathering.built_since = session->opened;
        if (!gather_providers(&gathering, workload->deps, seen, err) ||
            (workload->dataset && !gather_dataset(&gathering, workload->dataset, err)))
            return NULL;
    }
    return gather_outside_files(&gathering, session->variants, program, err)
               ? g_steal_pointer(&bundle)
               : NULL;
}

const Bundle *session_bundle(const Session *session)
{
    return session->options.bundle ? session->options.bundle : session->gathered;
}

RecordingHeader *describe_recording(Session *session, int seed, int looks, GError **err)
{
    double load = machine_load(); /* before packing the revisions adds to it */

    if (!session_bundle(session) && !(session->gathered = gather(session, err)))
        return NULL;

    RecordingHeader *header = header_new();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_auto(GStrv) environment = g_get_environ();
    guint8 cpus[LAUNCH_MAX_CPUS / 8];

    session_cpus(session, cpus);
    header->format = RECORD_FORMAT;
    header->id = g_strdup(session->id);
    header->ckx_version = g_strdup(PACKAGE_VERSION);
    header->started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z");
    header->directory = g_strdup(session->caller_dir);
    header->plan = json_copy(session->plan->document);
    header->stage = struct_copy(&stage_info_type, session->role.stage_info);
    header->seed = seed;
    header->looks = looks;
    header->layouts = session->layouts;
    header->duet = session->plan->duet;
    header->machine = machine_here();
    header->cpus = cpu_list_text(cpus, LAUNCH_MAX_CPUS);
    header->memory_sampling =
        g_strdup(session_memory_sampling(session) == SAMPLE_CLOSELY ? "close" : "light");
    header->load = load;
    header->variables = machine_performance_variables(environment);
    bundle_to_header(session_bundle(session), header);
    conceal_struct(&header_type, header);
    LIST_EACH (Workload, workload, session->workloads)
        list_add(&header->variants, describe_variant(session, workload, header));
    return header;
}
