#include "build/build.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/launcher.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/shell.h"
#include "base/words.h"
#include "build/borrowed.h"
#include "build/inputs.h"
#include "build/marks.h"
#include "build/sources.h"
#include "link/kept.h"
#include "secret/secrets.h"

#define MANIFEST_FILE "build.json"

typedef struct {
    char *only_for; /* the process that may use a fleeting build */
    CompileResult *facts;
    cJSON *inputs;      /* {path: stamp} */
    Accesses *accesses; /* NULL if an older release built it, which kept no links either */
} BuildManifest;
DECLARE_STRUCT(BuildManifest, build_manifest)
const StructType build_manifest_type = STRUCT_TYPE(
    BuildManifest, {FIELD(BuildManifest, only_for)},
    {FIELD_STRUCT(BuildManifest, facts, compile_result_type)}, {FIELD(BuildManifest, inputs)},
    {FIELD_STRUCT(BuildManifest, accesses, accesses_type)});

Build *build_new(const Program *program, const BuildInputs *inputs, GError **err)
{
    g_autoptr(Build) build = g_new0(Build, 1);
    g_autoptr(CacheKey) key = cache_key_new();

    build->program = program;
    build->environment = g_strdupv(inputs->environment);
    build->script =
        program_is_compiled(program) ? script_write(program, inputs, err) : g_strdup("");
    if (!build->script)
        return NULL;
    key->sources = program->sources;
    key->dependencies = inputs->identities;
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

    g_autoptr(cJSON) json = cache_key_json(key), names = cJSON_CreateObject();
    g_autofree char *cache = path_in_cache("build");
    conceal_record(secrets(), json);
    build->key = uid_from_json(json);
    build->slot = fs_join(cache, build->key);
    build->dir = fs_join(build->slot, "entry");
    build->work_dir = program_work_dir(program, build->dir);
    placeholders_list_json(json, names);
    build->fleeting = json_first(names) != NULL;
    return g_steal_pointer(&build);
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
    g_auto(Fd) lock = fs_is_dir(build->slot) ? fs_lock(build->slot, NULL) : -1;

    WORDS_EACH (name, lock >= 0 ? WORDS(MANIFEST_FILE, "entry", LINKS_DIR) : NULL) {
        g_autofree char *path = fs_join(build->slot, name);
        fs_remove_tree(path, NULL);
    }
}

void build_free(Build *build)
{
    if (build->fleeting && build->started)
        drop_from_cache(build);
    g_free(build->script);
    g_free(build->key);
    g_free(build->slot);
    g_free(build->dir);
    g_free(build->work_dir);
    g_strfreev(build->environment);
    compile_result_free(build->compilation);
    accesses_free(build->accesses);
    g_free(build);
}

char *build_binary(const Build *build)
{
    g_autofree char *path = fs_join(build->work_dir, build->program->binary);
    return program_is_compiled(build->program) && fs_is_file(path) ? g_steal_pointer(&path) : NULL;
}

/* A new header in a searched folder can hide an old one, and a response file holds more flags. */
static void stamp_flag_paths(const Inputs *inputs, const char *script)
{
    g_auto(GStrv) words = NULL;

    g_shell_parse_argv(script, NULL, &words, NULL);
    WORDS_EACH (word, words) {
        const char *path = path_in_flag(word);
        if (path && g_path_is_absolute(path))
            inputs_add(inputs, path);
    }
}

/* A custom build, and Fortran with no preprocessor, list not even the sources that they read. */
static void stamp_outside_sources(const Inputs *inputs, const Build *build)
{
    WORDS_EACH (file, build->program->source_files) {
        g_auto(Problems) reported_earlier = {0};
        g_autofree char *filled =
            marks_fill(build->program, file, MARKS_IN_TEXT, NULL, &reported_earlier);
        g_autofree char *path = shell_expand_variables(filled, build->environment);
        g_autofree char *real = g_canonicalize_filename(path, build->program->entry->path);
        if (!text_after(file, "$#") && (g_path_is_absolute(path) || text_after(path, "..")))
            inputs_add(inputs, real);
    }
}

/* Stamps the headers and libraries from outside the entry, and clears the objects away. */
static cJSON *collect_inputs(const Build *build, gint64 started)
{
    g_autoptr(GPtrArray) names = fs_list(build->work_dir);
    Inputs inputs = {cJSON_CreateObject(), build->work_dir, build->slot, started};

    LIST_EACH (char, name, names) {
        g_autofree char *path = fs_join(build->work_dir, name);
        bool is_list = g_str_has_suffix(name, ".d");
        if (text_equal(name, build->program->binary) || !(is_list || g_str_has_suffix(name, ".o")))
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

static bool compile(const Build *build, CompileResult *facts, Accesses *accesses, GError **err)
{
    g_autofree char *log = fs_join(build->slot, "build.log");
    const char *name = build->program->binary;
    g_autofree char *what = g_strconcat("compiling program:", build->program->entry->name, NULL);
    g_autofree char *links = fs_join(build->slot, LINKS_DIR);
    g_auto(GStrv) environment = links_watch(AS_WORDS(build->environment), links);
    Job job = {.argv = WORDS("bash", "-e", "-c", build->script),
               .is_script = true,
               .environment = AS_WORDS(environment),
               .dir = build->work_dir,
               .out = log,
               .accesses = accesses};
    gint64 start = g_get_monotonic_time();
    struct stat status;

    notice("Compiling program:%s", build->program->entry->name);

    bool built = fs_remove_tree(links, err) && launch_step(&job, what, err);
    secrets_clean_log(log);
    if (!built) {
        /* Warnings can push the error out of the lines that are shown. */
        error_append(err, "\nThe whole log is %s", log);
        return false;
    }
    facts->compilation_time = (double)(g_get_monotonic_time() - start) / 1e6;

    /* With no linker, target_file may name something else, such as a Java class. */
    g_autofree char *binary = build_binary(build);
    if (!binary)
        return !*name || text_equal(build->program->link_cmd, "") ||
               fail(err,
                    "%s made no %s; if it should not, take out \"target_file\" and set "
                    "\"no_target_file\": \"yes\"",
                    what, name);

    facts->binary_sha256 = hash_file(binary, err);
    if (!facts->binary_sha256 || stat(binary, &status) != 0)
        return false;
    facts->binary_size = (double)status.st_size;
    return true;
}

/* The tools are stamped too, or a record would credit an old build to those that are here now. */
static Accesses *outside_accesses(const Build *build, const Accesses *all, cJSON *stamps)
{
    Accesses *outside = accesses_new();

    outside->unseen = g_strdup(all->unseen);
    LIST_EACH (const Access, access, all->files) {
        if (text_after(access->path, build->slot) || text_after(access->path, "/proc/") ||
            access->kinds & ACCESS_WRITE || !fs_is_file(access->path))
            continue;
        accesses_add(outside, access->path, access->kinds);
        if (access->kinds & (ACCESS_EXEC | ACCESS_LOAD))
            stamps_add(stamps, access->path);
    }
    return outside;
}

/* The manifest is written last and removed first, so a half-made build is never used. */
static BuildManifest *rebuild(Build *build, const char *manifest_path, GError **err)
{
    g_autoptr(BuildManifest) manifest = build_manifest_new();
    gint64 started = g_get_real_time();
    g_autoptr(Accesses) accesses = accesses_new();

    build->started = true;
    manifest->only_for = build->fleeting ? g_strdup(this_process()) : NULL;
    if (!fs_remove_tree(manifest_path, err) || !fs_remove_tree(build->dir, err) ||
        !sources_copy(build->program->entry->path, build->program->sources, build->dir, err) ||
        !borrowed_copy(build->program->borrowed, build->dir, err) ||
        !fs_make_dirs(build->work_dir, err))
        return NULL;
    build->compiled = program_is_compiled(build->program);
    manifest->facts = build->compiled ? compile_result_new() : NULL;
    if (build->compiled && !compile(build, manifest->facts, accesses, err))
        return NULL;
    manifest->inputs = collect_inputs(build, started);
    manifest->accesses = outside_accesses(build, accesses, manifest->inputs);

    g_autoptr(cJSON) json = build_manifest_json(manifest);
    return fs_sync_tree(build->dir, err) && json_write_file(manifest_path, json, JSON_INDENT, err)
               ? g_steal_pointer(&manifest)
               : NULL;
}

static bool is_current(const Build *build, const BuildManifest *manifest)
{
    g_autofree char *binary = build_binary(build), *sum = binary ? hash_file(binary, NULL) : NULL;

    return manifest->accesses && stamps_hold(manifest->inputs) && fs_is_dir(build->dir) &&
           (!build->fleeting || text_equal(manifest->only_for, this_process())) &&
           text_equal(sum, manifest->facts ? manifest->facts->binary_sha256 : NULL);
}

/* Whoever has the sources could try passwords against it. Equal binaries still look equal. */
static void salt_binary_hash(CompileResult *facts)
{
    g_autofree char *sum = facts->binary_sha256;

    if (sum)
        facts->binary_sha256 = g_compute_hmac_for_string(
            G_CHECKSUM_SHA256, (const guchar *)this_process(), strlen(this_process()), sum, -1);
}

bool build_provide(Build *build, const char *copy_to, GError **err)
{
    g_autofree char *manifest_path = fs_join(build->slot, MANIFEST_FILE);
    g_auto(Fd) lock = fs_make_dirs(build->slot, err) ? fs_lock(build->slot, err) : -1;

    if (lock < 0)
        return false;

    g_autoptr(cJSON) stored = json_read_object(manifest_path, NULL);
    g_autoptr(BuildManifest) manifest = build_manifest_read(stored);
    if (!stored || !is_current(build, manifest)) {
        build_manifest_free(manifest);
        manifest = rebuild(build, manifest_path, err);
    }
    if (!manifest)
        return false;
    compile_result_free(build->compilation);
    build->compilation = g_steal_pointer(&manifest->facts);
    accesses_free(build->accesses);
    build->accesses = g_steal_pointer(&manifest->accesses);
    if (build->fleeting && build->compilation)
        salt_binary_hash(build->compilation);
    if (!copy_to)
        return true;

    g_autofree char *work_dir = program_work_dir(build->program, copy_to);
    return fs_copy_tree(build->dir, copy_to, err) && fs_make_dirs(work_dir, err);
}
