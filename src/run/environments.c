#include "run/environments.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/notice.h"
#include "base/words.h"
#include "deps/deps.h"
#include "deps/micromamba.h"
#include "deps/prefixes.h"
#include "plan/conda_specs.h"
#include "run/toolchain.h"

/* As in --vary=conda=old,new --cmd='conda run -n {conda} ...', where the levels are no packages. */
static bool is_plain_parameter(const Session *session)
{
    const Factor *factor = list_find(session->plan->vary, "conda");
    g_autoptr(cJSON) used = cJSON_CreateArray();

    LIST_EACH (const Level, level, factor ? factor->levels : NULL) {
        if (strpbrk(json_text_or(level->set, "conda", ""), "=<>: "))
            return false;
    }
    LIST_EACH (const Variant, variant, factor ? session->variants : NULL) {
        JSON_EACH (setting, variant->settings)
            g_free(variant_fill(variant, setting->valuestring, false, 0, used));
    }
    return json_has_text(used, "conda");
}

static const Env *provide(Session *session, const char *text, GError **err)
{
    const Dependency *known = list_find(session->environments, text);

    if (known)
        return known->env;

    g_auto(GStrv) specs = conda_specs_read(text, err);
    Env *env = specs ? conda_provide(AS_WORDS(specs), session_only_looks(session), err) : NULL;
    if (env)
        dependency_list_add(session->environments, text, env);
    return env;
}

void session_read_conda(Session *session)
{
    session->conda_is_parameter = is_plain_parameter(session);
    if (session->conda_is_parameter && !session->options.bundle)
        warn("the levels of conda only fill in {conda}, and no environment is made; to install "
             "them, give one a version, as in NAME=*");
}

bool workload_take_conda(Session *session, Workload *workload, GError **err)
{
    g_autofree char *text = workload_fill(workload, workload->variant->conda);

    if (!workload->conda && (!text || !*g_strstrip(text) || session->conda_is_parameter))
        return true;
    if (!workload->conda && !(workload->conda = provide(session, text, err)))
        return false;
    workload_activate(workload, workload->conda);
    workload->awaits_environment |= !prefix_is_ready(workload->conda->uid);
    dependency_list_add(workload->deps, CONDA_DEPENDENCY, env_copy(workload->conda));
    return true;
}

static bool has_compiler(const char *bin)
{
    g_autoptr(GPtrArray) names = fs_list(bin);

    LIST_EACH (const char, name, names) {
        if (is_compiler_name(name))
            return true;
    }
    return false;
}

bool check_conda_compiler(const Workload *workload, GError **err)
{
    const Program *program = workload->program;

    if (!workload->conda || !program_is_compiled(program))
        return true;

    g_autofree char *bin = fs_join(workload->conda->customize.full_path, "bin/");
    const char *used = g_environ_getenv(workload->environment, program->compiler_env);
    if (text_after(used, bin) || !has_compiler(bin))
        return true;
    if (!json_get(workload->variant->settings, "deps.compiler"))
        return fail_usage(
            err,
            "program:%s would not be built by the compiler of \"%s\"; add the package "
            "that its language needs (gcc, gxx, gfortran, clang or clangxx), or "
            "choose another compiler with --deps.compiler",
            program->entry->name, workload->variant->conda);
    warn("%s is built by %s, and not by its environment's compiler", workload->variant->name,
         used ? used : "another");
    return true;
}
