#include "run/restore.h"

#include <string.h>

#include "base/fs.h"
#include "base/words.h"
#include "bundle/moved_prefixes.h"
#include "deps/activation.h"
#include "deps/pinned.h"
#include "deps/prefixes.h"
#include "redact/identity.h"

bool plan_has_twin(const Plan *plan)
{
    const Factor *factor = list_find(plan->vary, SOFTWARE_FACTOR);
    return factor && list_find(factor->levels, LEVEL_RECORDED);
}

/* It was made by --conda. */
static bool is_of_cache(const SoftwareEnvironment *environment)
{
    return g_regex_match_simple("/" PREFIXES_DIR "/[0-9a-f]{16}/env$", environment->prefix,
                                G_REGEX_RAW, 0);
}

/* In the current folder if it lay in the project, or else where it was; or NULL. */
static char *find_here(const Bundle *bundle, const SoftwareEnvironment *environment)
{
    const char *mark = environment->origin == ORIGIN_CONDA ? "/conda-meta/history" : "/pyvenv.cfg";
    g_autofree char *project = fs_join(bundle->directory, "/"),
                    *recorded = g_strconcat(environment->prefix, mark, NULL);
    const char *relative = text_after(recorded, project);
    g_autofree char *in_cwd = relative ? g_canonicalize_filename(relative, NULL) : NULL,
                    *in_home = identity_find_here(recorded);
    const char *const places[] = {in_cwd, recorded, in_home};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (places[i] && fs_is_file(places[i]) && g_str_has_suffix(places[i], mark))
            return g_strndup(places[i], strlen(places[i]) - strlen(mark));
    }
    return NULL;
}

static const Env *provide(Session *session, const Usage *usage,
                          const SoftwareEnvironment *environment, GError **err)
{
    g_autofree char *key = g_strdup_printf("recorded at %p", (const void *)environment);
    const Dependency *known = list_find(session->environments, key);
    bool looks = session_only_looks(session);

    if (known)
        return known->env;

    g_autofree char *uid =
        pinned_provide(usage, environment, looks, &session->options.bundle->restore->cached, err);
    Env *env = uid ? activation_env(uid, looks, err) : NULL;
    if (env)
        dependency_list_add(session->environments, key, env);
    return env;
}

static int compare_lengths(const void *left, const void *right)
{
    const SoftwareEnvironment *a = *(void *const *)left, *b = *(void *const *)right;
    return (int)strlen(b->prefix) - (int)strlen(a->prefix);
}

/* The longest prefix comes first, since one may lie inside another. */
static GPtrArray *environments_of(const Usage *usage)
{
    GPtrArray *environments = g_ptr_array_new();

    LIST_EACH (SoftwareEnvironment, environment, usage->environments) {
        g_autofree char *package = pinned_package_entry(environment);
        if (!package && text_after(environment->prefix, "/") && environment->prefix[1])
            g_ptr_array_add(environments, environment);
    }
    g_ptr_array_sort(environments, compare_lengths);
    return environments;
}

static void add_moves(cJSON *moves, const SoftwareEnvironment *environment, const char *now)
{
    json_set_text(moves, environment->prefix, now);
    WORDS_EACH (link, environment->links)
        json_set_text(moves, link, *link == '/' && link[1] ? now : NULL);
}

static bool take_restored(Session *session, Workload *workload, const GPtrArray *environments,
                          cJSON *moves, GError **err)
{
    const Usage *usage = workload->restored;

    /* A virtual environment goes before the conda environment that it was made in. */
    for (int virtual = 0; virtual <= 1; virtual ++) {
        LIST_EACH (const SoftwareEnvironment, environment, environments) {
            const Env *env = provide(session, usage, environment, err);
            if (!env)
                return false;
            add_moves(moves, environment, env->customize.full_path);
            workload->awaits_environment |= !prefix_is_ready(env->uid);
            if ((environment->origin != ORIGIN_CONDA) != virtual)
                continue;
            if (workload->variant->conda && is_of_cache(environment))
                workload->conda = env;
            else if (environment->on_path)
                workload_activate(workload, env);
        }
    }
    return true;
}

static bool furnish(const Bundle *bundle, const cJSON *moves, const char *first_root,
                    const char *root, GError **err)
{
    JSON_EACH (file, bundle->placed) {
        const char *inside = text_after(file->valuestring, first_root);
        g_autofree char *path = inside ? fs_join(root, inside) : NULL;
        if (path &&
            !prefixes_move_in_script(moves, path, json_object_at(&bundle->restore->rewritten), err))
            return false;
    }
    return prefixes_link(moves, root, err);
}

static void move_to_twin(Variant *variant, const char *id)
{
    g_autoptr(cJSON) settings = json_copy(variant->settings);
    g_autofree char *from = fs_join(id, LAID_OUT_DIR "/"), *to = fs_join(id, LAID_OUT_TWIN_DIR "/");

    JSON_EACH (setting, settings) {
        g_autofree char *text = g_strdup(setting->valuestring);
        text_replace(&text, from, to);
        variant_set(variant, setting->string, text);
    }
}

bool workload_restore(Session *session, Workload *workload, Variant *variant, GError **err)
{
    const Bundle *bundle = session->options.bundle;
    const Usage *usage = bundle ? restoration_usage(bundle->restore, variant->name) : NULL;

    if (!usage)
        return true;

    bool twin = text_equal(json_text(variant->factors, SOFTWARE_FACTOR), LEVEL_RECORDED);
    g_autofree char *first_root = fs_join(session->work_dir, LAID_OUT_DIR, "files"),
                    *root = fs_join(session->work_dir, twin ? LAID_OUT_TWIN_DIR : LAID_OUT_DIR,
                                    "files");
    g_autoptr(GPtrArray) environments = environments_of(usage);
    g_autoptr(cJSON) moves = cJSON_CreateObject();

    if (twin) {
        g_autofree char *folder = fs_join(root, bundle->directory),
                        *plain = g_canonicalize_filename(folder, NULL);
        workload->caller_dir = g_intern_string(plain);
        move_to_twin(variant, session->id);
    }
    if (restoration_applies(bundle->restore, variant->factors))
        workload->restored = usage;
    if (workload->restored && !take_restored(session, workload, environments, moves, err))
        return false;
    LIST_EACH (const SoftwareEnvironment, environment, workload->restored ? NULL : environments) {
        g_autofree char *here = is_of_cache(environment) ? NULL : find_here(bundle, environment);
        add_moves(moves, environment, here);
    }
    if (!json_first(moves))
        return true;
    prefixes_move_in_settings(moves, variant);
    return furnish(bundle, moves, first_root, root, err);
}
