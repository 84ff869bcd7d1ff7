#include "env/install.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/launcher.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/schema.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/inputs.h"
#include "build/sources.h"

#define INPUTS_FILE "ckx-inputs.json"
#define PROCESSORS "CK_HOST_CPU_NUMBER_OF_PROCESSORS"

static const SchemaRow package_schema[] = {
    {"tags", IS_WORDS},           {"package_name", IS_TEXT},
    {"deps", IS_OBJECT},          {"env", IS_VARIABLES},
    {"process_script", IS_TEXT},  {"use_scripts_from_another_entry", IS_OBJECT},
    {"end_full_path", IS_OBJECT}, {"customize", IS_OBJECT},
    {"default", IS_FLAG},         {0},
};

static const SchemaRow customize_schema[] = {
    {"version", IS_TEXT},
    {"env_prefix", IS_TEXT},
    {"install_env", IS_VARIABLES},
    {"static_lib", IS_TEXT},
    {"dynamic_lib", IS_TEXT},
    {"link_flags", IS_WORDS},
    {0},
};

bool package_check(Entry *package, GError **err)
{
    g_autofree char *path = entry_meta_path(package),
                    *inner = g_strconcat(path, ": customize", NULL);
    g_autofree char *plug_in = fs_join(package->path, "custom.py");
    const cJSON *meta = entry_meta(package, err), *customize = json_get(meta, "customize");

    if (!meta || !schema_check(meta, package_schema, false, path, err) ||
        (customize && !schema_check(customize, customize_schema, false, inner, err)))
        return false;
    return !fs_exists(plug_in) ||
           fail(err, "package:%s needs CK's Python plug-in %s, which ckx does not run",
                package->name, plug_in);
}

GPtrArray *package_source_entries(Entry *package, GError **err)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    const cJSON *other = json_get(entry_meta(package, NULL), "use_scripts_from_another_entry");

    g_ptr_array_add(entries,
                    entry_new(package->store, package->repo, package->module, package->name));
    if (json_first(other)) {
        g_autoptr(Cid) near =
            cid_new(package->repo->name, json_text_or(other, "module_uoa", "package"),
                    json_text(other, "data_uoa"));
        g_autoptr(Cid) anywhere = cid_new(NULL, near->module, near->entry);
        Entry *scripts = store_find(package->store, near, NULL);
        scripts = scripts ? scripts : store_find(package->store, anywhere, err);
        if (!scripts)
            return NULL;
        g_ptr_array_add(entries, scripts);
    }
    return g_steal_pointer(&entries);
}

typedef struct {
    const Installation *request;
    GPtrArray *entries;
    cJSON *sources;     /* a digest for each of the entries */
    cJSON *install_env; /* the package's, with the options applied */
    cJSON *options;     /* only those that change something */
    GStrv environment;
    char *uid, *family, *dir;
} Site;

static void site_clear(Site *site)
{
    g_clear_pointer(&site->entries, g_ptr_array_unref);
    cJSON_Delete(site->sources);
    cJSON_Delete(site->install_env);
    cJSON_Delete(site->options);
    g_strfreev(site->environment);
    g_free(site->uid);
    g_free(site->family);
    g_free(site->dir);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

static void settle_variables(Site *site)
{
    const Installation *request = site->request;
    g_autofree char *processors = g_strdup_printf("%u", g_get_num_processors());

    site->install_env = cJSON_CreateObject();
    site->options = cJSON_CreateObject();
    JSON_EACH (variable, json_at(request->package->meta, "customize", "install_env", NULL)) {
        g_autofree char *value = json_scalar_text(variable);
        json_set_text(site->install_env, variable->string, value);
    }
    JSON_EACH (option, request->options) {
        if (!text_equal(json_text(site->install_env, option->string), option->valuestring))
            json_set_copy(site->options, option->string, option);
    }
    json_merge(site->install_env, site->options);
    site->environment =
        g_environ_setenv(deps_apply(request->deps, g_get_environ()), PROCESSORS, processors, true);
    JSON_EACH (variable, site->install_env)
        site->environment =
            g_environ_setenv(site->environment, variable->string, variable->valuestring, true);
    /* How many jobs build it does not change what is built. */
    json_remove(site->options, PROCESSORS);
    json_remove(site->install_env, PROCESSORS);
}

/* The UID stands for the recipe and stays as sources change; the folder stands for the content. */
static bool choose_site(Site *site, GError **err)
{
    const Installation *request = site->request;
    g_autoptr(cJSON) key = cJSON_CreateObject();

    site->entries = package_source_entries(request->package, err);
    if (!site->entries)
        return false;
    site->sources = cJSON_CreateArray();
    for (guint i = 0; i < site->entries->len; i++) {
        const Entry *entry = site->entries->pdata[i];
        cJSON *digest =
            entry_check_trust(entry, request->consent, err) ? sources_digest(entry, err) : NULL;
        if (!digest)
            return false;
        json_push(site->sources, digest);
    }
    settle_variables(site);
    json_set_text(key, "package", entry_uid(request->package));
    json_set_copy(key, "options", site->options);
    for (guint i = 0; i < request->deps->len; i++) {
        const Dependency *dependency = request->deps->pdata[i];
        json_set_text(json_object_in(key, "deps"), dependency->name, dependency->env->uid);
    }
    site->uid = uid_from_json(key);

    g_autofree char *variables = json_print(site->install_env, JSON_SORTED);
    json_set_copy(key, "sources", site->sources);
    json_set(key, "deps", deps_identities(request->deps));
    g_auto(GStrv) trusted = deps_apply(request->deps, g_get_environ());
    key_add_compiler_context(key, variables, site->environment, trusted);

    g_autofree char *content = uid_from_json(key), *tools = path_in_home("tools");
    site->family = g_strdup_printf("%s/%s-%s", tools, request->package->name, site->uid);
    site->dir = fs_join(site->family, content);
    return true;
}

static void describe_library(cJSON *meta, const cJSON *rules, const char *dir)
{
    cJSON *customize = json_object_in(meta, "customize"),
          *link = json_list_in(customize, "link_flags");
    const char *prefix = json_text(rules, "env_prefix");
    const char *library = json_text_or(rules, "static_lib", json_text(rules, "dynamic_lib"));
    g_autofree char *include = fs_join(dir, "include"), *lib = fs_join(dir, "lib");
    g_auto(GStrv) extra = json_words(json_get(rules, "link_flags"));

    json_set_text(customize, "path_include", include);
    json_set_text(customize, "path_lib", lib);
    json_push_format(json_list_in(customize, "include_flags"), "-I%s", include);
    if (library)
        json_push_format(link, "%s/%s", lib, library);
    for (char **flag = extra; *flag; flag++)
        json_push_text(link, *flag);
    if (json_text(rules, "dynamic_lib"))
        json_set_text(json_object_in(meta, "prepend"), "LD_LIBRARY_PATH", lib);
    if (prefix) {
        g_autofree char *include_name = g_strconcat(prefix, "_INCLUDE", NULL);
        g_autofree char *lib_name = g_strconcat(prefix, "_LIB", NULL);
        json_set_text(json_object_in(meta, "env"), include_name, include);
        json_set_text(json_object_in(meta, "env"), lib_name, lib);
    }
}

static Env *describe(const Site *site)
{
    Entry *package = site->request->package;
    const cJSON *rules = json_get(package->meta, "customize");
    const char *proof = json_text_or(json_get(package->meta, "end_full_path"), "linux", "");
    const char *compiler = g_environ_getenv(site->environment, "CK_COMPILER_TOOLCHAIN_NAME");
    g_autofree char *full_path = fs_join(site->dir, proof), *bin = fs_join(site->dir, "bin");
    cJSON *meta = env_describe(package, json_text_or(package->meta, "package_name", package->name),
                               json_text_or(rules, "version", ""), site->dir);
    Env *env = env_new(site->uid, meta);

    json_set_text(meta, "package_uoa", entry_uid(package));
    json_set_text(meta, "install_location", site->dir);
    json_set_text(meta, "automatic", site->request->automatic ? "yes" : "no");
    json_set_copy(meta, "options", site->options);
    json_set(meta, "deps", deps_describe(site->request->deps));
    json_set_text(json_object_in(meta, "customize"), "full_path", full_path);
    json_set_copy(json_object_in(meta, "customize"), "install_env", site->install_env);
    if (compiler)
        json_push_format(json_list_in(meta, "tags"), "compiled-by-%s", compiler);
    if (fs_is_dir(bin))
        json_set_text(json_object_in(meta, "prepend"), "PATH", bin);
    if (meta_has_tags(package->meta, WORDS("lib")) || json_get(rules, "static_lib") ||
        json_get(rules, "dynamic_lib"))
        describe_library(meta, rules, site->dir);
    env_set_variables(meta, json_get(package->meta, "env"), "$#install_dir#$", site->dir);
    g_ptr_array_unref(env->deps);
    env->deps = g_ptr_array_ref(site->request->deps);
    return env;
}

/* GCC and Clang each have a variable that makes them list the headers that they read. */
static bool run_and_note_headers(Site *site, Job job, const char *what, GError **err)
{
    g_autoptr(Scratch) lists = scratch_new(g_get_tmp_dir(), err);

    if (!lists)
        return false;

    g_autofree char *gcc_list = fs_join(lists, "gcc"), *clang_list = fs_join(lists, "clang");
    g_autofree char *kept = fs_join(site->dir, INPUTS_FILE);
    g_autoptr(cJSON) stamps = cJSON_CreateObject();
    Inputs inputs = {stamps, job.dir, site->family, g_get_real_time()};
    if (!strchr(gcc_list, ' '))
        site->environment =
            g_environ_setenv(site->environment, "SUNPRO_DEPENDENCIES", gcc_list, true);
    site->environment = g_environ_setenv(site->environment, "CC_PRINT_HEADERS", "1", true);
    site->environment =
        g_environ_setenv(site->environment, "CC_PRINT_HEADERS_FILE", clang_list, true);
    job.environment = AS_WORDS(site->environment);
    if (!launch_step(&job, what, err))
        return false;
    inputs_add_list(&inputs, gcc_list, true);
    inputs_add_list(&inputs, clang_list, false);
    return json_write_file(kept, stamps, JSON_INDENT, err);
}

static bool headers_are_unchanged(const Site *site)
{
    g_autofree char *kept = fs_join(site->dir, INPUTS_FILE);
    g_autoptr(cJSON) stamps = json_read_object(kept, NULL);
    return stamps && stamps_hold(stamps);
}

/* The script sees copies of the entries, so it cannot write to a repo or see a later edit. */
static bool run_script(Site *site, GError **err)
{
    const Entry *package = site->request->package;
    g_autoptr(Scratch) scratch = scratch_new(site->family, err);
    g_autofree char *copy = NULL;

    if (!scratch)
        return false;
    for (guint i = 0; i < site->entries->len; i++) {
        g_free(copy);
        copy = fs_join(scratch, i ? "scripts" : "package");
        if (!sources_copy(((Entry *)site->entries->pdata[i])->path,
                          cJSON_GetArrayItem(site->sources, (int)i), copy, err))
            return false;
        site->environment = g_environ_setenv(site->environment, "PACKAGE_DIR", copy, true);
        if (!i)
            site->environment =
                g_environ_setenv(site->environment, "ORIGINAL_PACKAGE_DIR", copy, true);
    }
    site->environment = g_environ_setenv(site->environment, "INSTALL_DIR", site->dir, true);

    const char *name = json_text_or(package->meta, "process_script", "install");
    g_autofree char *script = g_strdup_printf("%s/%s.sh", copy, name);
    g_autofree char *work = fs_join(scratch, "work"), *log = fs_join(site->dir, "install.log");
    g_autofree char *what = g_strconcat("installing package:", package->name, NULL);
    Job job = {.argv = WORDS("bash", script), .dir = work, .out = log};
    if (!fs_is_file(script))
        return fail(err, "package:%s has no %s.sh in %s", package->name, name, package->path);
    notice("Installing package:%s", package->name);
    return fs_make_dirs(work, err) && fs_make_dirs(site->dir, err) &&
           run_and_note_headers(site, job, what, err);
}

static bool check_proof(const Site *site, const Env *env, GError **err)
{
    const char *proof = json_text(json_get(env->meta, "customize"), "full_path");
    g_autofree char *log = fs_join(site->dir, "install.log");

    if (fs_exists(proof))
        return true;

    g_autofree char *end = fs_last_lines(log, 20);
    return fail(err, "installing package:%s did not produce %s%s%s", site->request->package->name,
                proof, *end ? "\n" : "", end);
}

static Env *provide(Site *site, GError **err)
{
    const Store *store = site->request->package->store;
    g_autoptr(Env) known = env_load(store, site->uid), env = describe(site);
    bool current = known && text_equal(json_text(known->meta, "install_location"), site->dir) &&
                   check_proof(site, env, NULL) && headers_are_unchanged(site);

    if (!current) {
        if (!fs_remove_tree(site->dir, err) || !run_script(site, err) ||
            !check_proof(site, env, err)) {
            fs_remove_tree(site->dir, NULL);
            return NULL;
        }
        env_free(env);
        env = describe(site);
    }
    if (known && !env_is_automatic(known))
        json_set_text(env->meta, "automatic", "no");
    if (!(known && json_equal(known->meta, env->meta)) && !env_register(store, env, err))
        return NULL;
    return g_steal_pointer(&env);
}

/* A failed install removes the empty folder, so the lock may be on one that is gone. */
static Fd lock_family(const char *family, GError **err)
{
    for (;;) {
        g_auto(Fd) lock = fs_make_dirs(family, err) ? fs_lock(family, err) : -1;
        if (lock < 0)
            return -1;
        if (!fd_is_unlinked(lock))
            return fd_steal(&lock);
    }
}

Env *package_install(const Installation *request, GError **err)
{
    g_auto(Site) site = {.request = request};

    if (!choose_site(&site, err))
        return NULL;
    if (request->dry_run)
        return describe(&site);

    g_auto(Fd) lock = lock_family(site.family, err);
    Env *env = lock >= 0 ? provide(&site, err) : NULL;
    if (!env)
        rmdir(site.family);
    return env;
}
