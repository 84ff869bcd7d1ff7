#include "run/workload_program.h"

#include "base/json_print.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/marks.h"
#include "build/support.h"
#include "deps/deps.h"
#include "deps/micromamba.h"
#include "run/calibration.h"
#include "run/datasets.h"
#include "run/environments.h"

static char *fill(const Workload *workload, const char *text, Problems *problems)
{
    g_autofree char *marked = workload_fill_dataset(workload, text);
    return marks_fill(workload->program, marked, MARKS_IN_SHELL, NULL, problems);
}

static GStrv fill_steps(const Workload *workload, GStrv stated, Problems *problems)
{
    GStrv steps = g_strdupv(stated);

    for (char **step = steps; *step; step++) {
        g_autofree char *given = *step;
        *step = fill(workload, given, problems);
    }
    return steps;
}

static void take_command(const Session *session, Workload *workload, Problems *problems)
{
    g_auto(Problems) in_text = {0};
    g_autoptr(GError) failure = NULL;
    const RunTime *run_time = workload->run_time;
    const char *line = run_time->run_cmd_main ? run_time->run_cmd_main : "";

    support_check_run(workload->program, workload->command, problems);

    bool has_dataset = workload_take_dataset(session, workload, &failure);
    problems_take(problems, &failure);
    workload->text = fill(workload, line, &in_text);
    workload->pre_process = fill_steps(workload, run_time->pre_process_cmds, &in_text);
    workload->post_process = fill_steps(workload, run_time->post_process_cmds, &in_text);
    /* Of a dataset that could not be chosen, it is enough to say so once. */
    JSON_EACH (message, in_text.messages) {
        if (has_dataset || !g_str_has_suffix(message->valuestring, MARKS_NO_DATASET))
            problems_add(problems, "%s", message->valuestring);
    }
}

/* CK has a shell read each value, and ckx fills in only plain variables. */
static void check_value(const Program *program, const cJSON *variable, Problems *problems)
{
    g_autofree char *text =
        marks_fill(program, variable->valuestring, MARKS_IN_TEXT, NULL, problems);
    g_autofree char *rest = shell_expand_variables(text, NULL);

    if (strstr(rest, "$(") || strstr(rest, "${") || strchr(rest, '`'))
        problems_add(problems,
                     "program:%s: the value of %s needs a shell, and ckx fills in only $NAME and "
                     "${NAME}; set it at the start of the command instead",
                     program->entry->name, variable->string);
}

static void check_variables(const Workload *workload, Problems *problems)
{
    const Program *program = workload->program;
    const cJSON *const groups[] = {
        program->run_vars, program->compile_vars, program->extra_env_for_compilation,
        workload->command ? workload->command->run_vars : NULL, workload->run_time->run_set_env2};

    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        JSON_EACH (variable, groups[i]) {
            if (cJSON_IsString(variable))
                check_value(program, variable, problems);
        }
    }
}

static cJSON *dependency_choices(const Workload *workload)
{
    cJSON *choices = cJSON_CreateObject();

    JSON_EACH (setting, workload->variant->settings) {
        g_autofree char *value = workload_fill(workload, setting->valuestring);
        if (text_after(setting->string, "deps."))
            json_set_text(choices, setting->string, value);
    }
    return choices;
}

static const char *prefix_of(const Workload *workload)
{
    return workload->conda ? workload->conda->customize.full_path : NULL;
}

static bool resolve(Session *session, Workload *workload, const GPtrArray *wanted,
                    const char *owner, GError **err)
{
    g_autoptr(cJSON) choices = dependency_choices(workload);
    g_autofree char *chosen = json_print(choices, JSON_SORTED);
    g_autofree char *key =
        g_strdup_printf("%s%s %p %p", chosen, workload->command->name,
                        (const void *)workload->conda, (const void *)workload->restored);
    GPtrArray *deps = g_hash_table_lookup(session->resolved, key);
    if (!deps) {
        resolver_prefer(session->resolver, prefix_of(workload), workload->restored);
        deps = resolve_requirements(session->resolver, wanted, choices, owner, err);
        if (!deps)
            return false;
        if (workload->conda)
            dependency_list_add(deps, CONDA_DEPENDENCY, env_copy(workload->conda));
        g_hash_table_insert(session->resolved, g_steal_pointer(&key), deps);
    }
    g_ptr_array_unref(workload->deps);
    workload->deps = g_ptr_array_ref(deps);
    workload->environment = deps_apply(deps, workload->environment);
    return true;
}

/* Tries each dependency alone, and installs nothing for a program that cannot run anyway. */
static void survey(const Session *session, const Workload *workload, const GPtrArray *wanted,
                   const char *owner, Problems *problems)
{
    g_autoptr(Resolver) resolver = resolver_new(
        session->store, (ResolverOptions){.consent = session->options.consent, .dry_run = true});
    g_autoptr(cJSON) choices = dependency_choices(workload);

    resolver_prefer(resolver, prefix_of(workload), workload->restored);
    LIST_EACH (Requirement, requirement, wanted) {
        if (!workload->command && *requirement->only_for_cmd)
            continue;

        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_autoptr(GError) failure = NULL;
        g_ptr_array_add(one, requirement);

        g_autoptr(GPtrArray) found = resolve_requirements(resolver, one, choices, owner, &failure);
        g_autofree char *tags = g_strjoinv(",", requirement->tags);
        if (!found && failure && !strstr(failure->message, owner))
            g_prefix_error(&failure, "%s needs \"%s\" (tags %s): ", owner, requirement->name, tags);
        problems_take(problems, &failure);
    }
}

static GStrv link_flags(const Program *program, const GPtrArray *deps)
{
    g_autoptr(GPtrArray) linked = g_ptr_array_new();

    LIST_EACH (Dependency, dependency, deps) {
        if (program_links_with(program, dependency->name))
            g_ptr_array_add(linked, dependency);
    }
    return deps_link_flags(linked);
}

static bool plan_build(Workload *workload, GError **err)
{
    const Program *program = workload->program;
    const Plan *plan = workload->plan;
    g_autoptr(cJSON) variables = workload_build_variables(workload),
                     identities = deps_identities(workload->deps);
    g_auto(GStrv) environment = workload_environment_with(workload, variables),
                  includes = deps_include_flags(workload->deps),
                  libraries = link_flags(program, workload->deps);
    g_autofree char *flags = workload_fill(workload, workload->variant->flags),
                    *lflags = workload_fill(workload, workload->variant->lflags);
    BuildInputs inputs = {.environment = environment,
                          .trusted_environment = workload->environment,
                          .variables = variables,
                          .caller_dir = workload->caller_dir,
                          .include_flags = includes,
                          .link_flags = libraries,
                          .identities = identities,
                          .flags = flags,
                          .lflags = lflags,
                          .speed = plan->speed,
                          .size = plan->size,
                          .link_statically = plan->link_static,
                          .compiler_vars = plan->compiler_vars};
    const char *compiler = program->compiler_env;
    const char *resolved = g_environ_getenv(workload->environment, compiler);

    if (resolved && !text_equal(resolved, g_environ_getenv(environment, compiler)))
        return fail_usage(err,
                          "setting %s would hide from the record which compiler was used; choose "
                          "one with deps.compiler, as in --deps.compiler=clang",
                          compiler);

    for (cJSON *identity = json_first(identities), *next; identity; identity = next) {
        next = identity->next;
        if (!json_get(program->compile_deps, identity->string) &&
            !(workload->conda && text_equal(identity->string, CONDA_DEPENDENCY)))
            json_remove(identities, identity->string);
    }
    workload->build = build_new(program, &inputs, err);
    return workload->build != NULL;
}

static void check_entry(const Session *session, Workload *workload, const char *owner,
                        Problems *problems)
{
    g_autofree char *key = workload_fill(workload, workload->variant->cmd_key);
    g_autoptr(GError) failure = NULL;

    os_limits_check(&workload->program->os, owner, &failure);
    problems_take(problems, &failure);
    support_check_program(workload->program, problems);
    workload->command = program_choose_command(workload->program, key, &failure);
    if (workload->command)
        workload->run_time = &workload->command->run_time;
    problems_take(problems, &failure);
    check_variables(workload, problems);
    if (workload->command && !session->options.compile_only)
        take_command(session, workload, problems);
}

bool workload_take_program(Session *session, Workload *workload, GError **err)
{
    g_autofree char *owner = g_strconcat("program:", workload->program->entry->name, NULL);
    g_auto(Problems) problems = {0};
    g_autoptr(GError) failure = NULL;

    check_entry(session, workload, owner, &problems);

    g_autoptr(GPtrArray) wanted = program_requirements(workload->program, workload->command);
    bool resolved = !problems.messages && resolve(session, workload, wanted, owner, &failure);
    /* A dry run cannot say more of an installation that went wrong. */
    if (!resolved && (!failure || error_code(failure) == CKX_NOT_FOUND || session->options.dry_run))
        survey(session, workload, wanted, owner, &problems);
    if (!problems.messages)
        problems_take(&problems, &failure);
    return problems_check(&problems, owner, err) && check_conda_compiler(workload, err) &&
           calibration_check(session, workload, err) && plan_build(workload, err);
}
