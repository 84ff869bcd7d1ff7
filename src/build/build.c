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
#include "build/inputs.h"
#include "build/sources.h"

#define LINK_INPUTS "link.d"

static void append_word(GString *script, const char *prefix, const char *word)
{
    g_autofree char *whole = g_strconcat(prefix, word, NULL), *quoted = shell_quote(whole);
    g_string_append_printf(script, " %s", quoted);
}

static void append_words(GString *script, GStrv words)
{
    for (; words && *words; words++)
        append_word(script, "", *words);
}

/* The folder or file that a flag such as -Idir or @file names; NULL for any other flag. */
static const char *path_in_flag(const char *flag)
{
    const char *path = NULL;

    for (const char *const *prefix = WORDS("-I", "-L", "-isystem", "-iquote", "@");
         !path && *prefix; prefix++)
        path = text_after(flag, *prefix);
    return text_is_empty(path) ? NULL : path;
}

/* The compiler runs in the cache, but -Iinclude means the folder where the user stands. */
static void anchor_path(char **flag, const char *caller_dir)
{
    const char *path = path_in_flag(*flag);

    if (!path || g_path_is_absolute(path) || text_after(path, ".."))
        return;

    g_autofree char *absolute = g_canonicalize_filename(path, caller_dir), *before = *flag;
    *flag = g_strdup_printf("%.*s%s", (int)(path - before), before, absolute);
}

/* Flags from the command line are split into words, but never read as shell text. */
static bool append_flags(GString *script, const char *flags, const char *caller_dir, GError **err)
{
    g_auto(GStrv) words = NULL;

    if (!flags || !flags[strspn(flags, " \t")])
        return true;
    if (!g_shell_parse_argv(flags, NULL, &words, NULL))
        return fail_usage(err, "the flags `%s` have an unclosed quote", flags);
    for (char **word = words; *word; word++)
        anchor_path(word, caller_dir);
    append_words(script, words);
    return true;
}

static bool append_entry_text(GString *script, const Program *program, const char *key,
                              GError **err)
{
    g_autofree char *text = program_substitute(program, json_text_or(program->meta, key, ""), err);

    if (!text_is_empty(text))
        g_string_append_printf(script, " %s", text);
    return text != NULL;
}

/* A relative path that leaves the entry means the real entry's neighbour, not the cached copy's. */
static char *path_from_tmp(const Program *program, const char *path)
{
    bool outside = g_path_is_absolute(path) || g_str_has_prefix(path, "..");
    return outside ? g_canonicalize_filename(path, program->entry->path) : fs_join("..", path);
}

static bool append_compile_flags(GString *script, const Program *program, const BuildInputs *inputs,
                                 GError **err)
{
    g_auto(GStrv) dirs = json_words(json_get(program->meta, "include_dirs"));

    g_string_append(script, " -c -I../ -DCK_HOST_OS_NAME_LINUX=1 -DCK_HOST_OS_NAME2_LINUX=1"
                            " -DCK_TARGET_OS_NAME_LINUX=1 -DCK_TARGET_OS_NAME2_LINUX=1");
    JSON_EACH (variable, json_get(program->meta, "build_compiler_vars")) {
        g_autofree char *value = json_scalar_text(variable);
        g_autofree char *define = g_strconcat(variable->string, *value ? "=" : "", value, NULL);
        append_word(script, "-D", define);
    }
    for (char **dir = dirs; *dir; dir++) {
        g_autofree char *path = path_from_tmp(program, *dir);
        append_word(script, "-I", path);
    }
    append_words(script, inputs->include_flags);
    return append_entry_text(script, program, "compiler_flags_as_env", err) &&
           append_flags(script, inputs->flags, inputs->caller_dir, err);
}

static char *write_script(const Program *program, const BuildInputs *inputs, GError **err)
{
    const char *compiler = json_text_or(program->meta, "compiler_env", "CK_CC");
    g_auto(GStrv) sources = json_words(json_get(program->meta, "source_files"));
    g_autoptr(GString) script = g_string_new(NULL), objects = g_string_new(NULL);
    g_autofree char *binary = program_binary_name(program);

    if (!is_variable_name(compiler) || !g_environ_getenv(inputs->environment, compiler)) {
        error_set(err, CKX_FAILED,
                  "no dependency of program:%s sets %s; add to its meta.json: \"compile_deps\": "
                  "{\"compiler\": {\"tags\": \"compiler,lang-c\"}}",
                  program->entry->name, compiler);
        return NULL;
    }
    for (guint i = 0; sources[i]; i++) {
        g_autofree char *path = path_from_tmp(program, sources[i]);
        g_string_append_printf(script, "\"$%s\"", compiler);
        if (!append_compile_flags(script, program, inputs, err))
            return NULL;
        append_word(script, "", path);
        g_string_append_printf(script, " -MD -o %u.o\n", i);
        g_string_append_printf(objects, " %u.o", i);
    }
    /* Flags such as -fopenmp, -flto and -fsanitize are needed at the link too. */
    g_string_append_printf(script, "\"$%s\"", compiler);
    if (!append_entry_text(script, program, "compiler_flags_as_env", err) ||
        !append_flags(script, inputs->flags, inputs->caller_dir, err))
        return NULL;
    g_string_append_printf(script, "%s -o", objects->str);
    append_word(script, "", binary);
    append_words(script, inputs->link_flags);
    if (!append_entry_text(script, program, "extra_ld_vars", err) ||
        !append_flags(script, inputs->lflags, inputs->caller_dir, err))
        return NULL;
    g_string_append(script, " -Wl,-t >" LINK_INPUTS "\n");
    return g_strdup(script->str);
}

Build *build_new(const Program *program, const BuildInputs *inputs, GError **err)
{
    g_autoptr(Build) build = g_new0(Build, 1);
    g_autoptr(cJSON) key = cJSON_CreateObject();

    build->program = program;
    build->environment = g_strdupv(inputs->environment);
    build->script =
        program_is_compiled(program) ? write_script(program, inputs, err) : g_strdup("");
    if (!build->script)
        return NULL;
    json_set_copy(key, "sources", program->sources);
    json_set_copy(key, "dependencies", inputs->identities);
    key_add_compiler_context(key, build->script, inputs->environment, inputs->trusted_environment);
    build->key = uid_from_json(key);
    return g_steal_pointer(&build);
}

void build_free(Build *build)
{
    g_free(build->script);
    g_free(build->key);
    g_strfreev(build->environment);
    cJSON_Delete(build->facts);
    g_free(build);
}

static char *slot_of(const Build *build)
{
    g_autofree char *cache = path_in_cache("build");
    return fs_join(cache, build->key);
}

char *build_dir(const Build *build)
{
    g_autofree char *slot = slot_of(build);
    return fs_join(slot, "entry");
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
        fs_remove_tree(path, NULL);
    }
    stamp_flag_paths(&inputs, build->script);
    return inputs.stamps;
}

static bool compile(const Build *build, const char *slot, const char *tmp, cJSON *facts,
                    GError **err)
{
    g_autofree char *log = fs_join(slot, "build.log"), *name = program_binary_name(build->program);
    g_autofree char *what = g_strconcat("compiling program:", build->program->entry->name, NULL);
    g_autofree char *binary = fs_join(tmp, name);
    Job job = {.argv = WORDS("bash", "-e", "-c", build->script),
               .environment = AS_WORDS(build->environment),
               .dir = tmp,
               .out = log};
    gint64 start = g_get_monotonic_time();
    struct stat status;

    notice("Compiling program:%s", build->program->entry->name);
    if (!launch_step(&job, what, err))
        return false;
    json_set_number(facts, "compilation_time", (double)(g_get_monotonic_time() - start) / 1e6);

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
    g_autofree char *dir = build_dir(build), *tmp = fs_join(dir, "tmp");
    g_autoptr(cJSON) manifest = cJSON_CreateObject();
    gint64 started = g_get_real_time();

    if (!fs_remove_tree(manifest_path, err) || !fs_remove_tree(dir, err) ||
        !sources_copy(build->program->entry->path, build->program->sources, dir, err) ||
        !fs_make_dirs(tmp, err))
        return NULL;
    build->compiled = program_is_compiled(build->program);
    if (build->compiled && !compile(build, slot, tmp, json_object_in(manifest, "facts"), err))
        return NULL;
    json_set(manifest, "inputs", collect_inputs(build, tmp, slot, started));
    return json_write_file(manifest_path, manifest, JSON_INDENT, err) ? g_steal_pointer(&manifest)
                                                                      : NULL;
}

static bool is_current(const Build *build, const cJSON *manifest, const char *dir)
{
    g_autofree char *name = program_binary_name(build->program),
                    *binary = fs_join(dir, "tmp", name);
    g_autofree char *sum = hash_file(binary, NULL);

    return manifest && stamps_hold(json_get(manifest, "inputs")) && fs_is_dir(dir) &&
           text_equal(sum, json_text(json_get(manifest, "facts"), "binary_sha256"));
}

bool build_provide(Build *build, const char *copy_to, GError **err)
{
    g_autofree char *slot = slot_of(build), *dir = build_dir(build);
    g_autofree char *manifest_path = fs_join(slot, "build.json");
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
    if (!copy_to)
        return true;

    g_autofree char *tmp = fs_join(copy_to, "tmp");
    return fs_copy_tree(dir, copy_to, err) && fs_make_dirs(tmp, err);
}
