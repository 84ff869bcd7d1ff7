#include "run/built.h"

#include <string.h>

#include "base/fs.h"
#include "base/words.h"
#include "run/build_writes.h"
#include "run/toolchain.h"

/* A command names a script, which names a program, which names a library. */
#define REACH_DEPTH 3

void built_free(void *data)
{
    Built *built = data;

    g_free(built->build);
    g_free(built->command);
    g_strfreev(built->words);
    cJSON_Delete(built->variables);
    g_strfreev(built->reach);
    g_ptr_array_unref(built->written);
    g_ptr_array_unref(built->spoilt);
    g_ptr_array_unref(built->kept);
    g_free(built);
}

static const char *name_of(const char *path)
{
    return strrchr(path, '/') + 1;
}

const char *built_digest(const Built *built, const char *path)
{
    return built->workload->written ? g_hash_table_lookup(built->workload->written, path) : NULL;
}

static bool is_name_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
}

bool text_has_name(const char *text, size_t length, const char *name)
{
    size_t size = strlen(name);

    for (const char *at = text; (at = memmem(at, length - (at - text), name, size)); at++) {
        if ((at == text || !is_name_letter(at[-1])) && !is_name_letter(at[size]))
            return true;
    }
    return false;
}

static bool file_has_name(const char *path, const char *name)
{
    size_t length;
    g_autofree char *text =
        fs_is_file(path) ? fs_read(path, MOST_BYTES_SEARCHED, &length, NULL) : NULL;
    return text && text_has_name(text, length, name);
}

static void add_reach(GStrv *reach, const Workload *workload, const char *text, int depth)
{
    g_auto(GStrv) named = NULL;

    add_named_paths(&named, workload, text);
    WORDS_EACH (path, named) {
        if (words_have(*reach, path))
            continue;
        words_add(reach, path);

        g_autofree char *script = depth < REACH_DEPTH && fs_is_file(path) &&
                                          !fs_is_compiled(path) &&
                                          (is_code_file(path) || !strchr(name_of(path), '.'))
                                      ? fs_read(path, 1 << 16, NULL, NULL)
                                      : NULL;
        if (script)
            add_reach(reach, workload, script, depth + 1);
    }
}

Built *built_new(const Workload *workload)
{
    Built built = {.workload = workload,
                   .own_dir = g_environ_getenv(workload->environment, "CKX_VARIANT_DIR"),
                   .build = workload_fill_command(workload, workload->variant->build, 0),
                   .command = workload_fill_command(workload, workload->text, 0),
                   .variables = workload_variables(workload, 0),
                   .reach = g_new0(char *, 1),
                   .written = g_ptr_array_new(),
                   .spoilt = g_ptr_array_new(),
                   .kept = g_ptr_array_new()};
    g_autoptr(GList) paths = workload->written ? g_hash_table_get_keys(workload->written) : NULL;
    g_autofree char *prepare = workload_fill_command(workload, workload->variant->prepare, 0);

    built.words = command_words(built.build);
    paths = g_list_sort(paths, (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        g_autofree char *now = is_intermediate_file(path->data) ? NULL : written_digest(path->data);
        g_ptr_array_add(built.written, path->data);
        if (!is_intermediate_file(path->data))
            g_ptr_array_add(text_equal(now, built_digest(&built, path->data)) ? built.kept
                                                                              : built.spoilt,
                            path->data);
    }
    add_reach(&built.reach, workload, built.command, 1);
    add_reach(&built.reach, workload, prepare, 1);
    return g_memdup2(&built, sizeof built);
}

bool build_reads(const Workload *workload, const char *build, const char *variable)
{
    g_auto(GStrv) files = NULL;

    add_named_paths(&files, workload, build);
    add_named_paths(&files, workload, "Makefile makefile GNUmakefile CMakeLists.txt");
    WORDS_EACH (file, files) {
        if (!g_str_has_suffix(file, ".c") && !fs_is_compiled(file) && file_has_name(file, variable))
            return true;
    }
    return is_toolchain_variable(variable) || text_has_name(build, strlen(build), variable);
}

bool built_owns(const Built *built, const char *path)
{
    return text_after(path, built->workload->dir) != NULL;
}

static bool has_own_copy(const Built *built, const char *path)
{
    LIST_EACH (const char, kept, built->kept) {
        if (text_equal(name_of(kept), name_of(path)))
            return true;
    }
    return false;
}

bool built_reaches(const Built *built, const char *path)
{
    WORDS_EACH (named, built->reach) {
        const char *rest = text_after(path, named);
        if (rest && (!*rest || (*rest == '/' && !text_equal(named, built->workload->cwd))))
            return true;
    }
    return false;
}

bool built_runs_own_code(const Built *built)
{
    LIST_EACH (const char, kept, built->kept) {
        if (built_reaches(built, kept) && is_code_file(kept))
            return true;
    }
    return false;
}

bool built_may_use(const Built *built, const char *path)
{
    bool own_code = built_runs_own_code(built), is_library = strstr(name_of(path), ".so");
    bool own_copy = has_own_copy(built, path),
         names_own_dir = words_have(built->reach, built->own_dir);

    if (words_have(built->reach, path) && !(own_copy && names_own_dir))
        return true;
    if (own_copy && (own_code || names_own_dir))
        return is_library && !names_own_dir && !json_get(built->variables, "LD_LIBRARY_PATH") &&
               !strstr(built->build, "ORIGIN");
    if (is_code_file(path) && !is_library)
        return !own_code && !built->kept->len;
    WORDS_EACH (named, built->reach) {
        /* A bare word such as "count" is in most programs. */
        if ((strchr(name_of(path), '.') || !fs_is_compiled(named)) &&
            file_has_name(named, name_of(path)))
            return true;
    }
    return is_library && !own_code;
}
