#include "env/resolve.h"

#include <string.h>

#include "base/hash.h"
#include "base/notice.h"
#include "base/text.h"
#include "env/detect.h"
#include "env/install.h"
#include "env/need.h"

#define MAX_DEPENDENCY_DEPTH 32

struct Resolver {
    const Store *store;
    ResolverOptions options;
    cJSON *names;   /* of every dependency asked for */
    cJSON *answers; /* {question: choice}, so that nothing is asked twice */
    int depth;
};

Resolver *resolver_new(const Store *store, ResolverOptions options)
{
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){store, options, cJSON_CreateArray(), cJSON_CreateObject(), 0};
    return resolver;
}

void resolver_free(Resolver *resolver)
{
    cJSON_Delete(resolver->names);
    cJSON_Delete(resolver->answers);
    g_free(resolver);
}

static Entry *source_entry(const Store *store, const Env *env, const char *module)
{
    const char *name = text_after(env_source(env), module);
    g_autoptr(Cid) cid =
        name ? cid_new(json_text(env->meta, "source_repo"), module, name + 1) : NULL;
    return cid ? store_find(store, cid, NULL) : NULL;
}

Entry *env_package(const Store *store, const Env *env)
{
    return source_entry(store, env, "package");
}

static GPtrArray *resolve_all(Resolver *resolver, const cJSON *wanted, const cJSON *settings,
                              const cJSON *pins, const char *owner, GError **err);

static Env *install(Resolver *resolver, Installation request, const cJSON *settings,
                    const cJSON *pins, GError **err)
{
    g_autofree char *owner = g_strconcat("package:", request.package->name, NULL);

    if (!package_check(request.package, err) ||
        !entry_check_trust(request.package, resolver->options.consent, err))
        return NULL;

    g_autoptr(GPtrArray) deps =
        resolve_all(resolver, json_get(request.package->meta, "deps"), settings, pins, owner, err);
    request.deps = deps;
    request.consent = resolver->options.consent;
    request.dry_run = resolver->options.dry_run;
    return deps ? package_install(&request, err) : NULL;
}

static void add_options(cJSON *options, const cJSON *settings, const char *prefix)
{
    JSON_EACH (setting, settings) {
        const char *variable = text_after(setting->string, prefix);
        if (variable)
            json_set_copy(options, variable, setting);
    }
}

/* An installed env is a recipe: its options and dependencies hold unless the settings say
 * otherwise. */
static Env *use_package(Resolver *resolver, Entry *package, const Env *recipe, const Need *need,
                        GError **err)
{
    g_autoptr(cJSON) options = cJSON_CreateObject();
    g_autofree char *prefix = g_strdup_printf("deps.%s.env.", need->name);

    json_merge(options, recipe ? json_get(recipe->meta, "options") : NULL);
    add_options(options, need->settings, prefix);
    return install(resolver,
                   (Installation){.package = package, .options = options, .automatic = true},
                   need->settings, recipe ? json_get(recipe->meta, "deps") : NULL, err);
}

static Env *use_soft(Resolver *resolver, Entry *soft, const char *full_path, const Need *need,
                     GError **err)
{
    g_autoptr(GPtrArray) found =
        entry_check_trust(soft, resolver->options.consent, err)
            ? soft_detect(soft, &(DetectHints){.full_path = full_path}, err)
            : NULL;

    for (guint i = 0; found && i < found->len; i++) {
        Env *env = found->pdata[i];
        if (!need_accepts_env(need, env))
            continue;
        return resolver->options.dry_run || soft_register(resolver->store, env, true, err)
                   ? g_ptr_array_steal_index(found, i)
                   : NULL;
    }
    if (found) {
        g_autofree char *label = env_label(found->pdata[0]);
        error_set(err, CKX_NOT_FOUND, "%s does not fit", label);
    }
    return NULL;
}

static Env *use_env(Resolver *resolver, const Env *env, const Need *need, GError **err)
{
    g_autoptr(Entry) package = env_package(resolver->store, env);

    if (package)
        return use_package(resolver, package, env, need, err);
    return env_new(env->uid, json_copy(env->meta));
}

/* Software that changed since it was detected is detected again, and what has gone is forgotten. */
static Env *refreshed(Resolver *resolver, Env *taken)
{
    g_autoptr(Env) env = taken;

    if (!env || env_is_fresh(env))
        return g_steal_pointer(&env);

    const char *path = json_text(json_get(env->meta, "customize"), "full_path");
    g_autoptr(Entry) soft = source_entry(resolver->store, env, "soft");
    g_autoptr(GPtrArray) found = soft && entry_check_trust(soft, resolver->options.consent, NULL)
                                     ? soft_detect(soft, &(DetectHints){.full_path = path}, NULL)
                                     : NULL;
    g_autofree char *label = env_label(env);
    if (!found) {
        notice("%s is gone; forgetting it", label);
        if (!resolver->options.dry_run)
            env_remove(resolver->store, env, NULL);
        return NULL;
    }
    if (!text_equal(env_version(env), env_version(found->pdata[0])))
        notice("%s has changed to version %s", label, env_version(found->pdata[0]));
    json_set_copy(((Env *)found->pdata[0])->meta, "automatic", json_get(env->meta, "automatic"));
    if (!resolver->options.dry_run)
        soft_register(resolver->store, found->pdata[0], true, NULL);
    return g_ptr_array_steal_index(found, 0);
}

/*
 * The envs that the user registered by name and, beside those, one from each other source that ckx
 * has used on its own. With none of the first kind, the choice is left to the providers.
 */
static GPtrArray *candidate_envs(Resolver *resolver, const Need *need)
{
    g_autoptr(GPtrArray) all = env_search(resolver->store, AS_WORDS(need->base_tags));
    g_autoptr(cJSON) sources = cJSON_CreateArray();
    GPtrArray *candidates = env_list_new();

    for (int automatic = 0; automatic <= 1 && (!automatic || candidates->len); automatic++) {
        for (guint i = 0; i < all->len; i++) {
            const Env *seen = all->pdata[i];
            if (!seen || env_is_automatic(seen) != automatic ||
                (automatic && json_has_text(sources, env_source(seen))))
                continue;

            g_autoptr(Env) env = refreshed(resolver, g_steal_pointer(&all->pdata[i]));
            if (env && need_accepts_env(need, env)) {
                json_push_text(sources, env_source(env));
                g_ptr_array_add(candidates, g_steal_pointer(&env));
            }
        }
    }
    return candidates;
}

static GPtrArray *candidate_providers(Resolver *resolver, const Need *need, const char *module)
{
    g_autoptr(Cid) cid = cid_new(NULL, module, NULL);
    GPtrArray *providers = store_search(resolver->store, cid, WORDS(NULL), NULL);
    g_autoptr(cJSON) names = cJSON_CreateArray();
    bool have_default = false;

    /* An entry hides those of the same name in later repos. */
    for (guint i = 0; i < providers->len;) {
        Entry *entry = providers->pdata[i];
        if (json_has_text(names, entry->name) || !need_accepts_provider(need, entry) ||
            !(resolver->options.consent || repo_is_trusted(entry->repo))) {
            g_ptr_array_remove_index(providers, i);
            continue;
        }
        json_push_text(names, entry->name);
        if (json_yes(entry->meta, "default") && !have_default) {
            g_ptr_array_insert(providers, 0, g_ptr_array_steal_index(providers, i));
            have_default = true;
        }
        i++;
    }
    return providers;
}

/* Each choice is a line that starts with the flag that picks it. */
static int choose(Resolver *resolver, const Need *need, GPtrArray *choices, GError **err)
{
    g_autoptr(GString) question = g_string_new(NULL), listing = g_string_new(NULL);

    if (choices->len == 1)
        return 0;
    g_string_printf(question, "%s needs %s, and %u match:", need->owner, need->summary,
                    choices->len);
    for (guint i = 0; i < choices->len; i++)
        g_string_append_printf(listing, "\n  %s", (char *)choices->pdata[i]);

    int chosen = json_int(resolver->answers, listing->str, -1);
    if (chosen < 0 && can_ask())
        chosen = ask_choice(question->str, choices);
    if (chosen < 0)
        error_set(err, CKX_FAILED, "%s%s\nPick one by adding its flag.", question->str,
                  listing->str);
    json_set_number(resolver->answers, listing->str, chosen);
    return chosen;
}

static Env *use_one_env(Resolver *resolver, const Need *need, const GPtrArray *envs, GError **err)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < envs->len; i++) {
        const Env *env = envs->pdata[i];
        g_autofree char *label = env_label(env);
        const char *compiler = json_text(json_at(env->meta, "deps", "compiler", NULL), "name");
        g_ptr_array_add(choices,
                        g_strdup_printf("--deps.%s=%s  %s%s%s", need->name, env->uid, label,
                                        compiler ? ", built with " : "", compiler ? compiler : ""));
    }

    int chosen = choose(resolver, need, choices, err);
    return chosen < 0 ? NULL : use_env(resolver, envs->pdata[chosen], need, err);
}

static int choose_provider(Resolver *resolver, const Need *need, const GPtrArray *providers,
                           GError **err)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);

    if (json_yes(((Entry *)providers->pdata[0])->meta, "default"))
        return 0;
    for (guint i = 0; i < providers->len; i++) {
        const Entry *entry = providers->pdata[i];
        g_ptr_array_add(choices,
                        g_strdup_printf("--deps.%s=%s:%s", need->name, entry->module, entry->name));
    }
    return choose(resolver, need, choices, err);
}

/* Only software that is present is a choice; `absence` keeps the first reason why some is not. */
static Env *detect_one(Resolver *resolver, const Need *need, GError **absence, GError **err)
{
    g_autoptr(GPtrArray) softs = candidate_providers(resolver, need, "soft");
    bool dry_run = resolver->options.dry_run;

    for (guint i = 0; i < softs->len;) {
        Entry *soft = softs->pdata[i];
        resolver->options.dry_run = true;
        g_autoptr(Env) present = use_soft(resolver, soft, NULL, need, *absence ? NULL : absence);
        resolver->options.dry_run = dry_run;
        if (!present)
            g_ptr_array_remove_index(softs, i);
        else if (i++ == 0 && json_yes(soft->meta, "default"))
            break;
    }

    int chosen = softs->len ? choose_provider(resolver, need, softs, err) : -1;
    return chosen < 0 ? NULL : use_soft(resolver, softs->pdata[chosen], NULL, need, err);
}

/* Fails with CKX_NOT_FOUND if nothing matches. */
static Env *satisfy(Resolver *resolver, const Need *need, GError **err)
{
    g_autoptr(GPtrArray) envs = candidate_envs(resolver, need);
    g_autoptr(GError) absence = NULL, failure = NULL;

    if (envs->len)
        return use_one_env(resolver, need, envs, err);

    Env *detected = detect_one(resolver, need, &absence, &failure);
    if (detected || failure) {
        if (failure)
            g_propagate_error(err, g_steal_pointer(&failure));
        return detected;
    }

    g_autoptr(GPtrArray) packages = candidate_providers(resolver, need, "package");
    if (packages->len) {
        int chosen = choose_provider(resolver, need, packages, err);
        return chosen < 0 ? NULL : use_package(resolver, packages->pdata[chosen], NULL, need, err);
    }
    error_set(err, CKX_NOT_FOUND, "%s needs %s: %s", need->owner, need->summary,
              absence ? absence->message
                      : "no env, soft or package entry of a trusted repo matches");
    return NULL;
}

static Env *satisfy_by_uid(Resolver *resolver, const Need *need, const char *uid, GError **err)
{
    g_autoptr(Env) env = refreshed(resolver, env_load(resolver->store, uid));

    if (!env) {
        error_set(err, CKX_NOT_FOUND, "--deps.%s: there is no env %s (see `ckx show env`)",
                  need->name, uid);
        return NULL;
    }
    if (!need_accepts_env(need, env)) {
        g_autofree char *label = env_label(env);
        error_set(err, CKX_FAILED, "%s needs %s, which %s is not", need->owner, need->summary,
                  label);
        return NULL;
    }
    return use_env(resolver, env, need, err);
}

static Env *resolve_one(Resolver *resolver, const cJSON *wanted, const cJSON *settings,
                        const char *pin, const char *owner, GError **err)
{
    g_autofree char *key = g_strconcat("deps.", wanted->string, NULL);
    const char *selector = json_text(settings, key), *preferred = json_text(wanted, "default");
    bool by_uid = selector && is_uid(selector);
    g_autoptr(Need) need = need_new(wanted, settings, by_uid ? NULL : selector, owner, err);

    if (!need)
        return NULL;
    if (by_uid)
        return satisfy_by_uid(resolver, need, selector, err);

    g_autoptr(Env) pinned =
        pin && !selector ? refreshed(resolver, env_load(resolver->store, pin)) : NULL;
    if (pinned && need_accepts_env(need, pinned))
        return use_env(resolver, pinned, need, err);
    if (preferred && !selector) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(Need) first = need_new(wanted, settings, preferred, owner, NULL);
        Env *env = satisfy(resolver, first, &failure);
        if (env)
            return env;
        if (error_code(failure) != CKX_NOT_FOUND) {
            g_propagate_error(err, g_steal_pointer(&failure));
            return NULL;
        }
    }
    return satisfy(resolver, need, err);
}

static int by_sort_key(const void *left, const void *right)
{
    int a = json_int(*(cJSON *const *)left, "sort", 0),
        b = json_int(*(cJSON *const *)right, "sort", 0);
    return (a > b) - (a < b);
}

static bool check_options_apply(const Env *env, const char *name, const cJSON *settings,
                                GError **err)
{
    g_autofree char *prefix = g_strdup_printf("deps.%s.env.", name);

    JSON_EACH (setting, json_get(env->meta, "package_uoa") ? NULL : settings) {
        if (text_after(setting->string, prefix))
            return fail_usage(err, "%s would have no effect: %s is detected, not built by ckx",
                              setting->string, env_name(env));
    }
    return true;
}

static bool add_dependency(Resolver *resolver, GPtrArray *deps, const cJSON *wanted,
                           const cJSON *settings, const cJSON *pins, const char *owner,
                           GError **err)
{
    g_autofree char *key = g_strconcat("deps.", wanted->string, NULL);
    g_autoptr(GError) failure = NULL;
    const char *selector = json_text(settings, key);
    bool optional = json_yes(wanted, "optional");

    json_push_unique(resolver->names, wanted->string);
    if (optional && text_equal(selector, "none"))
        return true;
    resolver->depth++;
    Env *env = resolve_one(resolver, wanted, settings,
                           json_text(json_get(pins, wanted->string), "uoa"), owner, &failure);
    resolver->depth--;
    if (env) {
        dependency_list_add(deps, wanted->string, env);
        return check_options_apply(env, wanted->string, settings, err);
    }
    if (optional && !selector && error_code(failure) == CKX_NOT_FOUND)
        return true;
    g_propagate_error(err, g_steal_pointer(&failure));
    return false;
}

static GPtrArray *resolve_all(Resolver *resolver, const cJSON *wanted, const cJSON *settings,
                              const cJSON *pins, const char *owner, GError **err)
{
    g_autoptr(GPtrArray) ordered = g_ptr_array_new(), deps = dependency_list_new();

    if (resolver->depth > MAX_DEPENDENCY_DEPTH) {
        error_set(err, CKX_FAILED, "the dependencies of %s lead in a circle", owner);
        return NULL;
    }
    JSON_EACH (one, wanted)
        g_ptr_array_add(ordered, one);
    g_ptr_array_sort(ordered, by_sort_key);
    for (guint i = 0; i < ordered->len; i++) {
        if (!add_dependency(resolver, deps, ordered->pdata[i], settings, pins, owner, err))
            return NULL;
    }
    return g_steal_pointer(&deps);
}

GPtrArray *resolve_dependencies(Resolver *resolver, const cJSON *wanted, const cJSON *settings,
                                const char *owner, GError **err)
{
    return resolve_all(resolver, wanted, settings, NULL, owner, err);
}

Env *resolve_and_install(Resolver *resolver, Entry *package, const cJSON *settings, GError **err)
{
    g_autoptr(cJSON) options = cJSON_CreateObject();

    add_options(options, settings, "env.");
    return install(resolver, (Installation){.package = package, .options = options}, settings, NULL,
                   err);
}

bool resolver_check_names(const Resolver *resolver, const cJSON *settings, GError **err)
{
    JSON_EACH (setting, settings) {
        const char *rest = text_after(setting->string, "deps.");
        const char *options = rest ? strstr(rest, ".env.") : NULL;
        g_autofree char *name = options ? g_strndup(rest, options - rest) : g_strdup(rest);
        if (!name || json_has_text(resolver->names, name))
            continue;

        g_autofree char *known = json_join(resolver->names, ", ");
        return fail_usage(err, "%s: there is no dependency named \"%s\"%s%s", setting->string, name,
                          *known ? "; there are " : "", known);
    }
    return true;
}
