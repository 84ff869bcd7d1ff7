#include "build/scaffold.h"

#include <sys/stat.h>

#include "base/fs_tree.h"
#include "base/shell.h"
#include "base/words.h"

/* For a script with no #! line. */
static const struct {
    const char *suffix, *interpreter;
} languages[] = {
    {".py", "python3"}, {".sh", "bash"},   {".bash", "bash"}, {".pl", "perl"}, {".rb", "ruby"},
    {".js", "node"},    {".R", "Rscript"}, {".jl", "julia"},  {".lua", "lua"},
};

/* Gives the description all of the sample's but its tags. */
static Entry *start_from_sample(const Store *store, const char *module, cJSON *meta, GError **err)
{
    g_autofree char *cid = g_strdup_printf("default:%s:sample", module);
    g_autoptr(Entry) sample = store_find_in(store, module, cid, err);

    if (!sample || !entry_meta(sample, err))
        return NULL;
    json_merge(meta, sample->meta);
    json_remove(meta, "tags");
    return g_steal_pointer(&sample);
}

static bool copy_sources(const char *const *files, const char *dir, GStrv *names, GError **err)
{
    WORDS_EACH (file, files) {
        g_autofree char *name = g_path_get_basename(file), *copy = fs_join(dir, name);
        if (fs_exists(copy))
            return fail_usage(err, "--source: two files are named %s", name);
        if (!fs_copy_file(file, copy, err))
            return false;
        words_add(names, name);
    }
    return true;
}

static bool names_its_interpreter(const char *path)
{
    g_autofree char *line = fs_read_line(path);
    return line && g_str_has_prefix(line, "#!");
}

static const char *interpreter_for(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (g_str_has_suffix(name, languages[i].suffix))
            return languages[i].interpreter;
    }
    return NULL;
}

/* For whoever may read it. */
static bool make_executable(const char *path, GError **err)
{
    struct stat status;

    return (stat(path, &status) == 0 &&
            chmod(path, (status.st_mode & 0777) | (status.st_mode & 0444) >> 2) == 0) ||
           fail_errno(err, "cannot make %s executable", path);
}

static void describe_script(const char *name, const char *interpreter, cJSON *meta)
{
    g_autofree char *quoted = shell_quote(name);

    json_set_text(meta, "no_compile", "yes");
    json_object_in(meta, "run_vars");

    cJSON *command = json_object_in(json_object_in(meta, "run_cmds"), "default");
    json_set_format(json_object_in(command, "run_time"), "run_cmd_main", "%s%s$#src_path#$%s",
                    interpreter ? interpreter : "", interpreter ? " " : "", quoted);
}

/* The first script is the one that runs. The other files are there for it to use. */
static bool start_from_script(GStrv names, const char *dir, cJSON *meta, GError **err)
{
    WORDS_EACH (name, names) {
        g_autofree char *path = fs_join(dir, name);
        if (names_its_interpreter(path)) {
            describe_script(name, NULL, meta);
            return make_executable(path, err);
        }
        if (interpreter_for(name)) {
            describe_script(name, interpreter_for(name), meta);
            return true;
        }
    }
    return fail_usage(err, "--source: none of the files is a .c file or a script; a script in any "
                           "language can start with a #! line");
}

bool scaffold_program(const Store *store, const char *const *files, const char *dir, cJSON *meta,
                      GError **err)
{
    g_auto(GStrv) names = NULL, c_files = NULL;

    if (!copy_sources(files, dir, &names, err))
        return false;
    WORDS_EACH (name, names) {
        if (g_str_has_suffix(name, ".c"))
            words_add(&c_files, name);
    }
    if (names && !c_files)
        return start_from_script(names, dir, meta, err);

    g_autoptr(Entry) sample = start_from_sample(store, "program", meta, err);
    if (!sample)
        return false;
    if (c_files) {
        json_set(meta, "source_files", json_from_words(AS_WORDS(c_files)));
        return true;
    }

    g_autofree char *source = fs_join(sample->path, "main.c");
    return copy_sources(WORDS(source), dir, &names, err);
}

static bool is_hidden(const char *relative)
{
    return *relative == '.';
}

bool scaffold_package(const Store *store, const char *name, const char *dir, cJSON *meta,
                      GError **err)
{
    g_autoptr(Entry) sample = start_from_sample(store, "package", meta, err);
    g_autoptr(GPtrArray) files = sample ? fs_list_files(sample->path, is_hidden, err) : NULL;

    if (!files)
        return false;
    json_set_text(meta, "package_name", name);
    json_set(meta, "tags", json_from_words(WORDS("lib", name)));
    return fs_copy_files(sample->path, files, dir, err);
}
