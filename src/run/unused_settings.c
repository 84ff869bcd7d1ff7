#include "run/unused_settings.h"

#include "base/notice.h"
#include "base/words.h"

static bool check_settings_are_used(const Session *session, GError **err)
{
    g_autoptr(cJSON) used = cJSON_CreateArray();

    LIST_EACH (const Workload, workload, session->workloads) {
        const Variant *variant = workload->variant;
        g_free(variant_fill(variant, workload->text, false, 0, used));
        JSON_EACH (setting, variant->settings)
            g_free(variant_fill(variant, setting->valuestring, false, 0, used));
        /* A replay has the recorded choice in place of a cmd_key such as {name}. */
        JSON_EACH (setting, workload->asked)
            g_free(variant_fill(variant, setting->valuestring, false, 0, used));
        if (!resolver_check_names(session->resolver, workload->asked, err))
            return false;
    }
    JSON_EACH (parameter, session->plan->parameters) {
        const char *name = parameter->valuestring;
        g_autofree char *suggestion =
            text_suggestion(name, "", WORDS("cmd_key", "flags", "device"));
        /* What a named level sets may be for a level that this run leaves out. */
        bool spare = *session->plan->narrowed && !list_find(session->plan->vary, name);
        if (!spare && !json_has_text(used, name))
            return fail_usage(err,
                              "\"%s\" is varied%s, but no command uses {%s}; for an environment "
                              "variable, vary env.%s",
                              name, suggestion, name, name);
    }

    bool compiles = session->program && program_is_compiled(session->program);
    LIST_EACH (const Workload, workload, session->workloads) {
        const Variant *variant = workload->variant;
        WORDS_EACH (key, compiles ? NULL : WORDS("flags", "lflags")) {
            if (json_get(variant->settings, key) && !json_has_text(used, key))
                return fail_usage(
                    err,
                    "%s would have no effect: ckx compiles nothing here, and no command uses {%s}",
                    key, key);
        }
        if (!session->program && (variant->dataset_uoa || variant->dataset_file))
            return fail_usage(err, "a dataset goes with a program; give a command its file's path");
        if (session->program ? variant->cmd : variant->cmd_key)
            return fail_usage(err, "cmd_key goes with a program, and cmd stands in for one");
    }
    return true;
}

static bool check_device_is_used(const Session *session, GError **err)
{
    const Workload *ignoring = NULL;

    LIST_EACH (const Workload, workload, session->workloads) {
        g_autoptr(cJSON) used = cJSON_CreateArray();
        const char *key = json_text(workload->asked, "cmd_key");
        g_free(variant_fill(workload->variant, key ? key : "", false, 0, used));
        if (workload->device || workload->blocked || json_has_text(used, "device"))
            return true;
        if (workload->variant->device)
            ignoring = workload;
    }
    return !ignoring || session->options.compile_only ||
           fail_usage(err,
                      "device would have no effect: the command %s uses no compute "
                      "device; choose another with --cmd_key",
                      ignoring->command->name);
}

static bool check_ck_options_are_used(const Session *session, GError **err)
{
    const Plan *plan = session->plan;
    const char *const build_options[] = {plan->speed ? "speed" : NULL, plan->size ? "size" : NULL,
                                         plan->link_static ? "static" : NULL,
                                         json_first(plan->compiler_vars) ? "compiler_vars" : NULL};
    bool repeats = false;

    LIST_EACH (const Workload, workload, session->workloads)
        repeats = repeats || workload_repeats(workload);
    if (!repeats && plan->repeat > 1)
        return fail_usage(err,
                          "--repeat goes with a program that has " REPEAT_VARIABLE
                          " in its run_vars; to start each variant N times, give --repetitions=N");
    if (session->program && program_is_compiled(session->program))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(build_options); i++) {
        const char *option = build_options[i];
        if (!option)
            continue;
        /* CK's scripts pass these to every program alike. */
        if (!session->program)
            return fail_usage(err, "--%s would have no effect: ckx compiles nothing here", option);
        warn("--%s has no effect: program:%s is not compiled", option,
             session->program->entry->name);
    }
    return true;
}

bool check_all_is_used(const Session *session, GError **err)
{
    return check_settings_are_used(session, err) && check_device_is_used(session, err) &&
           check_ck_options_are_used(session, err);
}
