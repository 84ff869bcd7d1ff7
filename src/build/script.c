#include "build/script.h"

#include <string.h>

#include "base/shell.h"
#include "base/words.h"
#include "build/marks.h"

/* CK sources this file of an entry before it compiles. */
#define CUSTOMIZE_SCRIPT "customize.sh"
#define FOLDER_FLAGS WORDS("-I", "-L", "-isystem", "-iquote")

/* Each piece of a command is shell text that starts with a space. */
typedef struct {
    const Program *program;
    const BuildInputs *inputs;
    Problems problems;
    GString *script;
} Writer;

static void append_word(GString *text, const char *prefix, const char *word)
{
    g_autofree char *whole = g_strconcat(prefix, word, NULL), *quoted = shell_quote(whole);
    g_string_append_printf(text, " %s", quoted);
}

static void append_words(GString *text, GStrv words)
{
    WORDS_EACH (word, words)
        append_word(text, "", word);
}

const char *path_in_flag(const char *flag)
{
    const char *path = text_after(flag, "@");

    for (const char *const *prefix = FOLDER_FLAGS; !path && *prefix; prefix++)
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
static void append_flags(GString *text, Writer *writer, const char *flags)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) slip = NULL;

    if (!flags || !flags[strspn(flags, " \t")])
        return;
    if (!g_shell_parse_argv(flags, NULL, &words, NULL))
        error_set(&slip, CKX_USAGE, "the flags `%s` have an unclosed quote", flags);
    problems_take(&writer->problems, &slip);
    for (char **word = words; word && *word; word++) {
        bool apart = g_strv_contains(FOLDER_FLAGS, *word) && word[1] && *word[1] != '-';
        g_autofree char *flag = g_strconcat(word[0], apart ? word[1] : NULL, NULL);
        anchor_path(&flag, writer->inputs->caller_dir);
        append_word(text, "", flag);
        word += apart;
    }
}

static void append_entry_text(GString *text, Writer *writer, const char *stated)
{
    g_autofree char *filled =
        marks_fill(writer->program, stated ? stated : "", MARKS_IN_SHELL, NULL, &writer->problems);

    if (*filled)
        g_string_append_printf(text, " %s", filled);
}

static const char *variable(const Writer *writer, const char *name)
{
    return g_environ_getenv(writer->inputs->environment, name);
}

/* One that is not set is left out, which keeps the commands easy to read. */
static void append_variable(GString *text, const Writer *writer, const char *name)
{
    if (!text_is_empty(variable(writer, name)) && is_variable_name(name))
        g_string_append_printf(text, " $%s", name);
}

/* A plan's yes-or-no option whose flags the compiler's env has to supply. */
static void append_option(GString *text, Writer *writer, const char *option, const char *name)
{
    if (text_is_empty(variable(writer, name)))
        problems_add(&writer->problems, "--%s needs %s, which no dependency of program:%s sets",
                     option, name, writer->program->entry->name);
    append_flags(text, writer, variable(writer, name));
}

static void append_optimisation(GString *text, Writer *writer)
{
    if (writer->inputs->speed)
        append_option(text, writer, "speed", "CK_OPT_SPEED");
    else if (writer->inputs->size)
        append_option(text, writer, "size", "CK_OPT_SIZE");
}

static void append_common_flags(GString *text, Writer *writer)
{
    append_variable(text, writer, "CK_COMPILER_FLAGS_OBLIGATORY");
    if (writer->inputs->link_statically)
        append_option(text, writer, "static", "CK_FLAGS_STATIC_BIN");
}

static char *expand_path(Writer *writer, const char *path)
{
    g_autofree char *filled =
        marks_fill(writer->program, path, MARKS_IN_TEXT, NULL, &writer->problems);
    return shell_expand_variables(filled, writer->inputs->environment);
}

/* A relative path that leaves the entry means the real entry's neighbour, not the cached copy's. */
static char *path_from_work_dir(Writer *writer, const char *path)
{
    g_autofree char *expanded =
        strstr(path, "$<<") || strstr(path, "$#") ? expand_path(writer, path) : g_strdup(path);

    if (text_after(path, "$#"))
        return g_steal_pointer(&expanded);
    if (g_path_is_absolute(expanded) || text_after(expanded, ".."))
        return g_canonicalize_filename(expanded, writer->program->entry->path);
    return g_strconcat(program_way_to_entry(writer->program), expanded, NULL);
}

static void append_define(GString *text, const cJSON *define)
{
    g_autofree char *value = json_scalar_text(define);
    g_autofree char *whole = g_strconcat(define->string, *value ? "=" : "", value, NULL);
    append_word(text, "-D", whole);
}

static void append_defines(GString *text, Writer *writer)
{
    const Program *program = writer->program;
    g_autoptr(cJSON) defines = cJSON_CreateObject();

    WORDS_EACH (name, WORDS("CK_HOST_OS_NAME_LINUX", "CK_HOST_OS_NAME2_LINUX",
                            "CK_TARGET_OS_NAME_LINUX", "CK_TARGET_OS_NAME2_LINUX"))
        json_set_number(defines, name, 1);
    json_merge(defines, program->build_compiler_vars);
    JSON_EACH (define, program->skip_compiler_vars ? NULL : defines) {
        if (!json_get(writer->inputs->compiler_vars, define->string))
            append_define(text, define);
    }
    JSON_EACH (define, writer->inputs->compiler_vars)
        append_define(text, define);
}

static void append_includes(GString *text, Writer *writer)
{
    WORDS_EACH (dir, writer->program->include_dirs) {
        g_autofree char *path = path_from_work_dir(writer, dir);
        append_word(text, "-I", path);
    }
    append_words(text, writer->inputs->include_flags);
    WORDS_EACH (name, writer->program->compiler_add_include_as_env_from_deps) {
        g_autofree char *path =
            strstr(name, "$<<") ? expand_path(writer, name) : g_strdup(variable(writer, name));
        if (!text_is_empty(path))
            append_word(text, "-I", path);
    }
}

static bool makes_all_warnings_errors(const char *flags)
{
    return flags && g_regex_match_simple("-Werror(?!=)", flags, G_REGEX_RAW, 0);
}

/*
 * GCC 14 and Clang 16 made errors of what CK's C programs, which say their main_language, were only
 * warned of. -Wno-error=NAME would also outrank a -Werror that comes after it.
 */
static void append_old_c_flags(GString *text, Writer *writer)
{
    const Program *program = writer->program;

    if (text_equal(program->main_language, "c") && text_equal(program->compiler_env, "CK_CC") &&
        !makes_all_warnings_errors(writer->inputs->flags) &&
        !makes_all_warnings_errors(program->compiler_flags_as_env))
        append_variable(text, writer, "CK_COMPILER_FLAGS_OLD_C");
}

static char *compile_flags(Writer *writer)
{
    GString *text = g_string_new(NULL);

    append_optimisation(text, writer);
    /* Compilers such as javac have no such flag, and come with commands of the entry's own. */
    if (writer->program->compile_cmd)
        append_variable(text, writer, "CK_FLAGS_CREATE_OBJ");
    else
        g_string_append(text, " -c");
    append_common_flags(text, writer);
    append_old_c_flags(text, writer);
    if (!writer->program->skip_local_include)
        append_word(text, "-I", program_way_to_entry(writer->program));
    append_defines(text, writer);
    append_includes(text, writer);
    append_entry_text(text, writer, writer->program->compiler_flags_as_env);
    append_flags(text, writer, writer->inputs->flags);
    return g_string_free(text, false);
}

/* Flags such as -fopenmp, -flto and -fsanitize are needed at the link too. */
static char *link_flags_before(Writer *writer)
{
    GString *text = g_string_new(NULL);

    append_optimisation(text, writer);
    append_common_flags(text, writer);
    append_entry_text(text, writer, writer->program->compiler_flags_as_env);
    append_flags(text, writer, writer->inputs->flags);
    return g_string_free(text, false);
}

static char *link_flags_after(Writer *writer)
{
    GString *text = g_string_new(NULL);
    const char *binary = writer->program->binary;

    if (*binary)
        append_word(g_string_append(text, " -o"), "", binary);
    append_variable(text, writer, "CK_LD_FLAGS_MISC");
    append_variable(text, writer, "CK_LD_FLAGS_EXTRA");
    append_entry_text(text, writer, writer->program->extra_ld_vars_first);
    append_words(text, writer->inputs->link_flags);
    append_entry_text(text, writer, writer->program->extra_ld_vars);
    WORDS_EACH (name, writer->program->linker_add_lib_as_env)
        append_variable(text, writer, name);
    append_flags(text, writer, writer->inputs->lflags);
    return g_string_free(text, false);
}

/* The tool that a variable names, such as "$CK_CC". */
static char *tool_in(Writer *writer, const char *name)
{
    const char *language = text_equal(name, "CK_CXX")  ? "cpp"
                           : text_equal(name, "CK_FC") ? "f77"
                                                       : "c";

    if (!is_variable_name(name) || !variable(writer, name))
        problems_add(
            &writer->problems,
            "no dependency of program:%s sets %s; install such a compiler, and have in its "
            "meta.json: \"compile_deps\": {\"compiler\": {\"tags\": \"compiler,lang-%s\"}}",
            writer->program->entry->name, name, language);
    return g_strdup_printf("\"$%s\"", name);
}

static void set_piece(cJSON *marks, const char *name, char *text)
{
    json_set_text(marks, name, text);
    g_free(text);
}

/* An entry's command may be a list, whose failure `bash -e` alone would let pass. */
static void add_command(Writer *writer, const char *own, const char *fallback, const cJSON *marks)
{
    g_autofree char *line =
        marks_fill(writer->program, own ? own : fallback, MARKS_IN_SHELL, marks, &writer->problems);

    if (*line)
        g_string_append_printf(writer->script, own ? "{ %s\n} || exit\n" : "%s\n", line);
}

/* An entry's own commands may count on CK's names, which clash for a/x.c and b/x.c. */
static char *object_name(const Writer *writer, const char *source, guint index)
{
    if (!script_is_custom(writer->program))
        return g_strdup_printf("%u.o", index);

    g_autofree char *name = g_path_get_basename(source);
    char *extension = strrchr(name, '.');
    return g_strdup_printf("%.*s.o", extension ? (int)(extension - name) : (int)strlen(name), name);
}

/* Without the preprocessor, gfortran refuses to list what it reads. */
static bool lists_its_inputs(const char *source)
{
    const char *extension = strrchr(source, '.');
    return !extension ||
           !g_strv_contains(WORDS(".f", ".for", ".ftn", ".f77", ".f90", ".f95", ".f03", ".f08"),
                            extension);
}

static void add_compiles(Writer *writer, GString *objects)
{
    GStrv sources = writer->program->source_files;
    g_autoptr(cJSON) marks = cJSON_CreateObject();
    const char *own = writer->program->compile_cmd;

    if (!own || strstr(own, "$#compiler#$"))
        set_piece(marks, "compiler", tool_in(writer, writer->program->compiler_env));
    set_piece(marks, "flags_before", g_strchug(compile_flags(writer)));
    for (guint i = 0; sources[i]; i++) {
        g_autofree char *path = path_from_work_dir(writer, sources[i]);
        g_autofree char *object = object_name(writer, path, i);
        GString *after = g_string_new(!own && lists_its_inputs(path) ? " -MD" : "");
        if (!own || variable(writer, "CK_FLAGS_OUTPUT"))
            append_word(g_string_append(after, " -o"), "", object);
        set_piece(marks, "source_file", shell_quote(path));
        set_piece(marks, "flags_after", g_strchug(g_string_free(after, false)));
        add_command(writer, own, "$#compiler#$ $#flags_before#$ $#source_file#$ $#flags_after#$",
                    marks);
        append_word(objects, "", object);
    }
}

static void add_link(Writer *writer, const char *objects)
{
    const char *own = writer->program->link_cmd;
    g_autoptr(cJSON) marks = cJSON_CreateObject();

    if (!own || strstr(own, "$#linker#$"))
        set_piece(marks, "linker", tool_in(writer, writer->program->linker_env));
    set_piece(marks, "obj_files", g_strchug(g_strdup(objects)));
    set_piece(marks, "flags_after", g_strchug(link_flags_after(writer)));
    set_piece(marks, "flags_before", link_flags_before(writer));
    add_command(writer, own,
                "$#linker#$$#flags_before#$ $#obj_files#$ $#flags_after#$ -Wl,-t >" LINK_INPUTS,
                marks);
}

/* The value is the piece's words after the shell has expanded them, with a space between. */
static void export_piece(Writer *writer, const char *name, char *piece)
{
    g_string_append_printf(writer->script, "export %s=\"$(printf '%%s '%s)\"\n", name, piece);
    g_free(piece);
}

static void add_build_script(Writer *writer)
{
    GString *defines = g_string_new(NULL), *flags = g_string_new(NULL), *libs = g_string_new(NULL);
    g_autofree char *quoted = shell_quote(writer->program->binary);

    append_defines(defines, writer);
    append_entry_text(defines, writer, writer->program->compiler_flags_as_env);
    append_optimisation(flags, writer);
    append_flags(flags, writer, writer->inputs->flags);
    append_words(libs, writer->inputs->link_flags);
    export_piece(writer, "CK_PROG_COMPILER_FLAGS_BEFORE", compile_flags(writer));
    export_piece(writer, "CK_PROG_LINKER_FLAGS_BEFORE", link_flags_before(writer));
    export_piece(writer, "CK_PROG_LINKER_FLAGS_AFTER", link_flags_after(writer));
    export_piece(writer, "CK_PROG_COMPILER_VARS", g_string_free(defines, false));
    export_piece(writer, "CK_PROG_COMPILER_FLAGS", g_string_free(flags, false));
    export_piece(writer, "CK_PROG_LINKER_LIBS", g_string_free(libs, false));
    g_string_append_printf(writer->script, "export CK_PROG_TARGET_EXE=%s\n", quoted);
    add_command(writer, writer->program->compile_cmd, "", NULL);
}

bool script_is_custom(const Program *program)
{
    return program->compile_cmd || program->link_cmd ||
           json_get(program->sources, CUSTOMIZE_SCRIPT);
}

char *script_write(const Program *program, const BuildInputs *inputs, GError **err)
{
    g_autoptr(GString) script = g_string_new(NULL), objects = g_string_new(NULL);
    g_autofree char *subject = g_strconcat("program:", program->entry->name, NULL);
    Writer writer = {program, inputs, {0}, script};

    if (json_get(program->sources, CUSTOMIZE_SCRIPT))
        g_string_append_printf(script, ". %s" CUSTOMIZE_SCRIPT " || exit\n",
                               program_way_to_entry(program));
    if (program->use_compile_script) {
        add_build_script(&writer);
    } else {
        add_compiles(&writer, objects);
        add_link(&writer, objects->str);
    }

    g_auto(Problems) problems = writer.problems;
    return problems_check(&problems, subject, err) ? g_strdup(script->str) : NULL;
}
