#include "build/marks.h"

#include <string.h>

#include "base/fs.h"
#include "base/shell.h"
#include "base/text.h"
#include "build/borrowed.h"

static const Borrowed *borrowed_by(const Program *program, const char *mark)
{
    const char *rest = text_after(mark, BORROW_MARK);
    g_autofree char *cid = rest ? g_strndup(rest, strcspn(rest, "}")) : NULL;
    return cid ? list_find(program->borrowed, cid) : NULL;
}

static char *value_of(const Program *program, const char *mark)
{
    const char *entry = program_way_to_entry(program);
    const char *const fixed[][2] = {
        {"src_path", entry},   {"src_path_local", entry},
        {"up_dir", "../"},     {"previous_dir", "../"},
        {"dir_sep", "/"},      {"os_dir_separator", "/"},
        {"script_ext", ".sh"}, {"env1", "$"},
        {"env2", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) {
        if (text_equal(mark, fixed[i][0]))
            return g_strdup(fixed[i][1]);
    }
    if (text_equal(mark, "BIN_FILE") && !program->skip_add_prefix_for_target_file)
        return g_strconcat("./", program->binary, NULL);
    return g_strv_contains(WORDS("BIN_FILE", "ONLY_BIN_FILE"), mark) ? g_strdup(program->binary)
                                                                     : NULL;
}

static void add_problem(const Program *program, const char *mark, Problems *problems)
{
    const Borrowed *borrowed = borrowed_by(program, mark);
    g_autofree char *path = entry_meta_path(program->entry);

    if (borrowed)
        problems_add(problems, "program:%s takes files from the entry %s: %s", program->entry->name,
                     borrowed->cid, borrowed->absence->message);
    else
        problems_add(problems, "%s: ckx does not know the substitution $#%s#$%s", path, mark,
                     text_after(mark, "dataset_") ? MARKS_NO_DATASET : "");
}

static void append_mark(GString *out, const Program *program, const char *mark, MarkContext context,
                        Problems *problems)
{
    const Borrowed *borrowed = borrowed_by(program, mark);
    g_autofree char *value =
        borrowed && borrowed->entry
            ? g_strconcat(program_way_to_entry(program), borrowed->folder, "/", NULL)
            : value_of(program, mark);

    if (!value) {
        add_problem(program, mark, problems);
        g_string_append_printf(out, "$#%s#$", mark);
    } else if (context == MARKS_IN_SHELL && (borrowed || g_str_has_suffix(mark, "BIN_FILE"))) {
        shell_append_text(out, value);
    } else {
        g_string_append(out, value);
    }
}

void marks_spell_variables(GString *text)
{
    g_string_replace(text, "$<<", "${", 0);
    g_string_replace(text, ">>$", "}", 0);
}

char *marks_next(const char **text, GString *out)
{
    const char *start = strstr(*text, "$#"), *end = start ? strstr(start + 2, "#$") : NULL;

    g_string_append_len(out, *text, end ? start - *text : -1);
    *text = end ? end + 2 : "";
    return end ? g_strndup(start + 2, end - start - 2) : NULL;
}

char *marks_fill(const Program *program, const char *text, MarkContext context, const cJSON *extra,
                 Problems *problems)
{
    g_autoptr(GString) given = g_string_new(text);
    GString *out = g_string_new(NULL);

    marks_spell_variables(given);
    text = given->str;
    for (char *mark; (mark = marks_next(&text, out)); g_free(mark)) {
        if (json_text(extra, mark))
            g_string_append(out, json_text(extra, mark));
        else
            append_mark(out, program, mark, context, problems);
    }
    return g_string_free(out, false);
}

char *marks_real_path(const Program *program, const char *path)
{
    const char *mark = text_after(path, "$#"), *end = mark ? strstr(mark, "#$") : NULL;
    const Borrowed *borrowed = end ? borrowed_by(program, mark) : NULL;

    if (borrowed && borrowed->entry && !strchr(end + 2, '$'))
        return fs_join(borrowed->entry->path, end + 2);
    return end || strstr(path, "$<<") ? NULL : g_canonicalize_filename(path, program->entry->path);
}
