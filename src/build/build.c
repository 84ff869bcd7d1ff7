#include "build/build.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/launcher.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/borrowed.h"
#include "build/inputs.h"
#include "build/marks.h"
#include "build/sources.h"
#include "secret/secrets.h"

#define MANIFEST_FILE "build.json"

/* What make and configure scripts take from the user's shell. */
static void key_add_inherited(cJSON *key, GStrv environment)
{
    for (char **variable = environment; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        if (g_strv_contains(WORDS("CC", "CXX", "FC", "LDLIBS", "LIBS"), name) ||
            (g_str_has_suffix(name, "FLAGS") && !text_equal(name, "MAKEFLAGS")))
            json_set_text(json_object_in(key, "inherited"), name, *variable);
    }
}

Build *build_new(const Program *program, const BuildInputs *inputs, GError **err)
{
    g_autoptr(Build) build = g_new0(Build, 1);
    g_autoptr(cJSON) key = cJSON_CreateObject();

    build->program = program;
    build->environment = g_strdupv(inputs->environment);
    build->script =
        program_is_compiled(program) ? script_write(program, inputs, err) : g_strdup("");
    if (!build->script)
        return NULL;
    json_set_copy(key, "sources", program->sources);
    json_set_copy(key, "dependencies", inputs->identities);
    key_add_executables(key, program->entry, program->sources);
    borrowed_add_to_key(program->borrowed, key);

    /* A script of the entry's own may pass any variable to the compiler. */
    g_autofree char *variables = script_is_custom(program) && program_is_compiled(program)
                                     ? json_print(inputs->variables, JSON_SORTED)
                                     : NULL;
    if (variables)
        key_add_inherited(key, inputs->environment);

    g_autofree char *text = g_strconcat(build->script, variables, NULL);
    key_add_compiler_context(key, text, inputs->environment, inputs->trusted_environment);
    conceal_record(secrets(), key);
    build->key = uid_from_json(key);

    g_autoptr(cJSON) names = cJSON_CreateObject();
    placeholders_list_json(key, names);
    build->fleeting = json_first(names) != NULL;
    return g_steal_pointer(&build);
}

static char *slot_of(const Build *build)
{
    g_autofree char *cache = path_in_cache("build");
    return fs_join(cache, build->key);
}

/* The key does not tell which value a secret had, so only the same process may use such a build. */
static const char *this_process(void)
{
    static char *id;

    if (g_once_init_enter(&id))
        g_once_init_leave(&id, uid_random());
    return id;
}

static void drop_from_cache(const Build *build)
{
    g_autofree char *slot = slot_of(build);
    g_auto(Fd) lock = fs_is_dir(slot) ? fs_lock(slot, NULL) : -1;

    for (const char *const *name = WORDS(MANIFEST_FILE, "entry"); lock >= 0 && *name; name++) {
        g_autofree char *path = fs_join(slot, *name);
        fs_remove_tree(path, NULL);
    }
}

void build_free(Build *build)
{
    if (build->fleeting && build->started)
        drop_from_cache(build);
    g_free(build->script);
    g_free(build->key);
    g_strfreev(build->environment);
    cJSON_Delete(build->facts);
    g_free(build);
}

/* The cached copy of the entry. */
static char *build_dir(const Build *build)
{
    g_autofree char *slot = slot_of(build);
    return fs_join(slot, "entry");
}

char *build_binary(const Build *build)
{
    g_autofree char *dir = build_dir(build), *tmp = program_work_dir(build->program, dir);
    g_autofree char *name = program_binary_name(build->program), *path = fs_join(tmp, name);
    return program_is_compiled(build->program) && fs_is_file(path) ? g_steal_pointer(&path) : NULL;
}

/* A new header in a searched folder can hide an old one, and a response file holds more flags. */
static void stamp_flag_paths(const Inputs *inputs, const char *script)
{
    g_auto(GStrv) words = NULL;

    g_shell_parse_argv(script, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        const char *path = path_in_flag(*word);
        if (path && g_path_is_absolute(path))
            inputs_add(inputs, path);
    }
}

/* A custom build, and Fortran with no preprocessor, list not even the sources that they read. */
static void stamp_outside_sources(const Inputs *inputs, const Build *build)
{
    g_auto(GStrv) files = json_words(json_get(build->program->meta, "source_files"));

    for (char **file = files; *file; file++) {
        g_auto(Problems) reported_earlier = {0};
        g_autofree char *filled =
            marks_fill(build->program, g_strstrip(*file), MARKS_IN_TEXT, NULL, &reported_earlier);
        g_autofree char *path = shell_expand_variables(filled, build->environment);
        g_autofree char *real = g_canonicalize_filename(path, build->program->entry->path);
        if (!text_after(*file, "$#") && (g_path_is_absolute(path) || text_after(path, "..")))
            inputs_add(inputs, real);
    }
}

/* Stamps the headers and libraries that came from outside the entry, and clears the objects away.
 */
static cJSON *collect_inputs(const Build *build, const char *tmp, const char *slot, gint64 started)
{
    g_autoptr(GPtrArray) names = fs_list(tmp);
    g_autofree char *binary = program_binary_name(build->program);
    Inputs inputs = {cJSON_CreateObject(), tmp, slot, started};

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = fs_join(tmp, name);
        bool is_list = g_str_has_suffix(name, ".d");
        if (text_equal(name, binary) || !(is_list || g_str_has_suffix(name, ".o")))
            continue;

        if (is_list)
            inputs_add_list(&inputs, path, !text_equal(name, LINK_INPUTS));
        /* What the entry's own commands leave, or its sources hold, a run may need. */
        if (!script_is_custom(build->program) && !json_get(build->program->sources, name))
            fs_remove_tree(path, NULL);
    }
    stamp_flag_paths(&inputs, build->script);
    stamp_outside_sources(&inputs, build);
    return inputs.stamps;
}

static bool compile(const Build *build, const char *slot, const char *tmp, cJSON *facts,
                    GError **err)
{
    g_autofree char *log = fs_join(slot, "build.log"), *name = program_binary_name(build->program);
    g_autofree char *what = g_strconcat("compiling program:", build->program->entry->name, NULL);
    Job job = {.argv = WORDS("bash", "-e", "-c", build->script),
               .is_script = true,
               .environment = AS_WORDS(build->environment),
               .dir = tmp,
               .out = log};
    gint64 start = g_get_monotonic_time();
    struct stat status;

    notice("Compiling program:%s", build->program->entry->name);

    bool built = launch_step(&job, what, err);
    secrets_clean_log(log);
    if (!built) {
        /* Warnings can push the error out of the lines that are shown. */
        error_append(err, "\nThe whole log is %s", log);
        return false;
    }
    json_set_number(facts, "compilation_time", (double)(g_get_monotonic_time() - start) / 1e6);

    /* With no linker, target_file may name something else, such as a Java class. */
    g_autofree char *binary = build_binary(build);
    if (!binary)
        return !*name || text_equal(program_build_command(build->program, "link_cmds"), "") ||
               fail(err,
                    "%s made no %s; if it should not, take out \"target_file\" and set "
                    "\"no_target_file\": \"yes\"",
                    what, name);

    g_autofree char *sum = hash_file(binary, err);
    if (!sum || stat(binary, &status) != 0)
        return false;
    json_set_number(facts, "binary_size", (double)status.st_size);
    json_set_text(facts, "binary_sha256", sum);
    return true;
}

/* The manifest is written last and removed first, so a half-made build is never used. */
static cJSON *rebuild(Build *build, const char *slot, const char *manifest_path, GError **err)
{
    g_autofree char *dir = build_dir(build), *tmp = program_work_dir(build->program, dir);
    g_autoptr(cJSON) manifest = cJSON_CreateObject();
    gint64 started = g_get_real_time();

    build->started = true;
    json_set_text(manifest, "only_for", build->fleeting ? this_process() : NULL);
    if (!fs_remove_tree(manifest_path, err) || !fs_remove_tree(dir, err) ||
        !sources_copy(build->program->entry->path, build->program->sources, dir, err) ||
        !borrowed_copy(build->program->borrowed, dir, err) || !fs_make_dirs(tmp, err))
        return NULL;
    build->compiled = program_is_compiled(build->program);
    if (build->compiled && !compile(build, slot, tmp, json_object_in(manifest, "facts"), err))
        return NULL;
    json_set(manifest, "inputs", collect_inputs(build, tmp, slot, started));
    return fs_sync_tree(dir, err) && json_write_file(manifest_path, manifest, JSON_INDENT, err)
               ? g_steal_pointer(&manifest)
               : NULL;
}

static bool is_current(const Build *build, const cJSON *manifest, const char *dir)
{
    g_autofree char *binary = build_binary(build), *sum = binary ? hash_file(binary, NULL) : NULL;

    return manifest && stamps_hold(json_get(manifest, "inputs")) && fs_is_dir(dir) &&
           (!build->fleeting || text_equal(json_text(manifest, "only_for"), this_process())) &&
           text_equal(sum, json_text(json_get(manifest, "facts"), "binary_sha256"));
}

/* Whoever has the sources could try passwords against it. Equal binaries still look equal. */
static void salt_binary_hash(cJSON *facts)
{
    const char *sum = json_text(facts, "binary_sha256");
    g_autofree char *salted =
        sum ? g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)this_process(),
                                        strlen(this_process()), sum, -1)
            : NULL;

    json_set_text(facts, "binary_sha256", salted);
}

bool build_provide(Build *build, const char *copy_to, GError **err)
{
    g_autofree char *slot = slot_of(build), *dir = build_dir(build);
    g_autofree char *manifest_path = fs_join(slot, MANIFEST_FILE);
    g_auto(Fd) lock = fs_make_dirs(slot, err) ? fs_lock(slot, err) : -1;

    if (lock < 0)
        return false;

    g_autoptr(cJSON) manifest = json_read_object(manifest_path, NULL);
    if (!is_current(build, manifest, dir)) {
        cJSON_Delete(manifest);
        manifest = rebuild(build, slot, manifest_path, err);
    }
    if (!manifest)
        return false;
    cJSON_Delete(build->facts);
    build->facts = json_copy(json_get(manifest, "facts"));
    if (build->fleeting)
        salt_binary_hash(build->facts);
    if (!copy_to)
        return true;

    g_autofree char *tmp = program_work_dir(build->program, copy_to);
    return fs_copy_tree(dir, copy_to, err) && fs_make_dirs(tmp, err);
}
