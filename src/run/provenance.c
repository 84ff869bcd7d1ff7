#include "run/provenance.h"

#include "base/hash.h"
#include "base/shell.h"
#include "base/text.h"
#include "bundle/gather.h"
#include "bundle/stored.h"
#include "deps/deps.h"
#include "machine/machine.h"
#include "machine/software.h"
#include "record/experiment.h"
#include "run/datasets.h"
#include "run/workload_program.h"
#include "secret/secrets.h"

cJSON *describe_workload(Session *session, Workload *workload)
{
    cJSON *description = cJSON_CreateObject();

    workload_bind(workload, 0);
    json_set_text(description, "name", workload->variant->name);
    json_set_copy(description, "factors", workload->variant->factors);

    cJSON *choices = json_object_in(description, "choices");
    json_set_text(choices, "program", session->program ? session->program->entry->name : NULL);
    json_merge(choices, workload->asked);
    json_set_text(choices, "cmd_key", workload->command ? workload->command->name : NULL);

    g_autofree char *line = shell_join(AS_WORDS(workload->argv));
    json_set_text(description, "command", line);
    json_set(description, "argv", json_from_words(AS_WORDS(workload->argv)));
    json_set(description, "env", workload_variables(workload, 0));
    for (const char *const *key = WORDS("build", "prepare"); *key; key++) {
        g_autofree char *command = workload_setting(workload, *key, 0);
        json_set_text(description, *key, command);
    }
    json_set_text(description, "unavailable",
                  workload->blocked == ROW_UNAVAILABLE ? workload->reason : NULL);
    json_set_copy(description, "device", workload->device);
    if (workload->revision)
        json_remove(json_set(description, "revision", revision_json(workload->revision)), "name");
    if (workload->build) {
        describe_program(session, workload, description);
        json_set(description, "dependencies", deps_describe(workload->deps));
        json_set_text(description, "compile_script", workload->build->script);
        json_set_text(description, "build_key", workload->build->key);
        json_set_copy(description, "labels", session->program->summary_metrics);
    }
    return description;
}

static void add_software(Session *session, const Workload *workload, cJSON *description)
{
    g_autoptr(cJSON) programs = cJSON_CreateArray(), relevant = cJSON_CreateArray();
    g_autoptr(cJSON) files = cJSON_CreateObject();
    cJSON *digests = json_object_in(description, "files");
    GStrv environment = workload->run_environment;

    workload_examine(workload, programs, files);
    JSON_EACH (file, files)
        json_set_text(digests, file->string,
                      hash_cache_get(session->hashes, file->valuestring, NULL));
    for (char **variable = environment; *variable; variable++) {
        if (text_after(*variable, "LD_") || text_after(*variable, "PYTHON") ||
            text_after(*variable, "PATH="))
            json_push_text(relevant, *variable);
    }

    const char *program =
        json_first(programs) ? json_first(programs)->valuestring : workload->executable;
    g_autofree char *context = json_join(relevant, "\n"), *all = json_join(programs, "\n");
    const char *const *libraries_key =
        WORDS("libraries", workload->build ? workload->build->key : "",
              workload->build ? workload->text
              : program       ? program
                              : "",
              context);
    const char *const *interpreters_key = WORDS("interpreters", all, context);
    if (program && !session_recall(session, libraries_key))
        session_remember(session, libraries_key, software_libraries(program, environment));
    if (!session_recall(session, interpreters_key))
        session_remember(session, interpreters_key,
                         software_interpreters(session->store, programs, environment));
    json_set_copy(description, "libraries", session_recall(session, libraries_key));
    if (json_first(session_recall(session, interpreters_key)))
        json_set_copy(description, "interpreters", session_recall(session, interpreters_key));
}

static void add_compile_facts(const Workload *workload, cJSON *description)
{
    cJSON *compile = json_object_in(description, "compile");
    bool built = workload->blocked != ROW_FAILED;

    json_merge(compile, workload->build->facts);
    json_set_text(compile, "compilation_success", built ? "yes" : "no");
    json_set_bool(compile, "compilation_success_bool", built);
    json_set_text(compile, "joined_compiler_flags",
                  json_text_or(workload->variant->settings, "flags", ""));
}

/* Those that the commands take from the caller: the others are the plan's, or ckx's own. */
static void add_named_variables(const Workload *workload, cJSON *description)
{
    g_autofree char *text =
        g_strjoin("\n", json_text(description, "command"), json_text_or(description, "build", ""),
                  json_text_or(description, "prepare", ""), NULL);

    g_auto(GStrv) names = shell_variables_named(text);

    for (char **each = names; *each; each++) {
        const char *name = *each;
        const char *value = g_getenv(name);
        if (value && !text_after(name, "CKX_") && !text_equal(name, "PWD") &&
            !json_at(description, "env", name, NULL) &&
            text_equal(value, g_environ_getenv(workload->run_environment, name)))
            json_set_text(json_object_in(description, "named_variables"), name, value);
    }
}

/* A variant goes by what the plan calls it, also on a host that has secrets of its own. */
static void conceal_variant(const Workload *workload, cJSON *description)
{
    if (!conceal_record(secrets(), description))
        return;
    json_set_text(description, "name", workload->variant->name);
    json_set_copy(description, "factors", workload->variant->factors);
}

static cJSON *describe_variant(Session *session, Workload *workload, const cJSON *header)
{
    cJSON *description = describe_workload(session, workload);
    g_autoptr(cJSON) identity = cJSON_CreateObject();
    g_autofree char *point = uid_random();

    json_set_text(description, "point", point);
    json_set_copy(description, "candidate", workload->candidate);
    json_set_copy(description, "built", workload->built);
    if (workload->build && program_is_compiled(session->program) &&
        workload->blocked != ROW_UNAVAILABLE)
        add_compile_facts(workload, description);
    if (!workload->blocked)
        add_software(session, workload, description);
    describe_dataset(session, workload, description);
    add_named_variables(workload, description);
    conceal_variant(workload, description);
    /* Runs of equal identity may be pooled, whenever they were made. */
    for (const char *const *key = WORDS("choices", "build_key", "files", "libraries",
                                        "interpreters", "device", "named_variables");
         *key; key++)
        json_set_copy(identity, *key, json_get(description, *key));
    json_set_copy(identity, "revision", json_at(description, "revision", "tree", NULL));
    json_set_copy(identity, "binary", json_at(description, "compile", "binary_sha256", NULL));
    json_set(identity, "dependencies", deps_identities(workload->deps));
    json_set_copy(identity, "machine", json_at(header, "machine", "id", NULL));
    json_set_copy(identity, "variables", json_get(header, "variables"));
    json_set_copy(identity, "cpus", json_get(header, "cpus"));
    for (const char *const *key = WORDS("extract", "trace", "dvdt_prof"); *key; key++)
        json_set_copy(identity, *key, json_at(header, "plan", *key, NULL));
    json_set_text(identity, "directory", session->program ? NULL : session->caller_dir);

    g_autofree char *digest = uid_from_json(identity);
    json_set_text(description, "identity", digest);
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

static const Bundle *bundle_of(Session *session, GError **err)
{
    if (!session->options.bundle && !session->gathered)
        session->gathered = gather(session, err);
    return session->options.bundle ? session->options.bundle : session->gathered;
}

bool keep_sources(Session *session, const Entry *experiment, GError **err)
{
    const Bundle *bundle = bundle_of(session, err);
    return bundle && bundle_keep(bundle, experiment, err);
}

cJSON *describe_recording(Session *session, int seed, int looks, GError **err)
{
    g_autoptr(cJSON) header = cJSON_CreateObject();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S%:z");
    g_auto(GStrv) environment = g_get_environ();
    guint8 cpus[LAUNCH_MAX_CPUS / 8];

    session_cpus(session, cpus);

    g_autofree char *cpu_list = cpu_list_text(cpus, LAUNCH_MAX_CPUS);
    json_set_number(header, "format", RECORD_FORMAT);
    json_set_text(header, "id", session->id);
    json_set_text(header, "ckx_version", PACKAGE_VERSION);
    json_set_text(header, "started", started);
    json_set_text(header, "directory", session->caller_dir);
    json_set_copy(header, "plan", session->plan->document);
    json_set_copy(header, "stage", session->role.stage);
    json_set_number(header, "seed", seed);
    json_set_number(header, "looks", looks);
    json_set(header, "machine", machine_describe());
    json_set_text(header, "cpus", cpu_list);
    json_set_text(header, "memory_sampling",
                  session_memory_sampling(session) == SAMPLE_CLOSELY ? "close" : "light");
    json_set_number(header, "load", machine_load());
    json_set(header, "variables", machine_performance_variables(environment));

    const Bundle *bundle = bundle_of(session, err);
    if (!bundle)
        return NULL;
    bundle_add_to_header(bundle, header);
    json_set_copy(header, "git", bundle->git);

    conceal_record(secrets(), header);

    cJSON *variants = json_list_in(header, "variants");
    for (guint i = 0; i < session->workloads->len; i++)
        json_push(variants, describe_variant(session, session->workloads->pdata[i], header));
    return g_steal_pointer(&header);
}
