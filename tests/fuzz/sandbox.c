/* The files that a harness hands to ckx, and ckx's command line inside this process. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "fuzz.h"

#define PLAIN_NAME G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-/"

int ckx_main(int argc, char **argv);

static char *sandbox, *output;

static void sandbox_close(void)
{
    fs_remove_tree(sandbox, NULL);
}

void sandbox_open(void)
{
    sandbox = g_dir_make_tmp("ckx-fuzz-XXXXXX", NULL);
    if (!sandbox || chdir(sandbox) != 0)
        finding("cannot make a folder in %s", g_get_tmp_dir());

    g_autofree char *home = fs_join(sandbox, "home");
    g_setenv("CKX_HOME", home, true);
    g_setenv("COLUMNS", "80", true);
    atexit(sandbox_close);
}

void sandbox_reset(void)
{
    g_autoptr(GPtrArray) names = fs_list(".");

    for (guint i = 0; i < names->len; i++)
        fs_remove_tree(names->pdata[i], NULL);
}

void sandbox_write(const char *path, const char *data, size_t size)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_auto(Fd) fd =
        fs_make_dirs(dir, NULL) ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;

    /* An input may use one name for both a file and a folder. */
    if (fd >= 0 && !fs_write_all(fd, data, size))
        finding("cannot write %s", path);
}

void sandbox_check_only(const char *folder)
{
    g_autoptr(GPtrArray) files = fs_list_files(".", NULL, NULL);

    for (guint i = 0; files && i < files->len; i++) {
        if (!text_after(files->pdata[i], folder) && !text_equal(files->pdata[i], "input"))
            finding("%s was written outside %s", (char *)files->pdata[i], folder);
    }
}

void parts_each(const char *data, size_t size, PartVisitor *visit, void *context)
{
    static const char before[] = "\n==> ", after[] = " <==\n";
    const char *end = data + size;

    for (const char *mark = memmem(data, size, before, strlen(before)); mark;) {
        const char *start = mark + strlen(before),
                   *stop = memmem(start, end - start, after, strlen(after));
        if (!stop)
            return;

        g_autofree char *name = g_strndup(start, stop - start);
        const char *body = stop + strlen(after);
        mark = memmem(body, end - body, before, strlen(before));
        visit(name, body, (mark ? mark : end) - body, context);
    }
}

static void write_part(const char *name, const char *data, size_t size, void *folder)
{
    g_autofree char *path = fs_join(folder, name);

    if (*name && !name[strspn(name, PLAIN_NAME)] && !strstr(name, ".."))
        sandbox_write(path, data, size);
}

void parts_write(const char *data, size_t size, const char *folder)
{
    parts_each(data, size, write_part, (void *)folder);
}

GStrv parts_flags(const char *data)
{
    g_autofree char *line = g_strndup(data, strcspn(data, "\n"));
    g_auto(GStrv) words = text_split(line, " ");
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();

    for (char **word = words; *word; word++) {
        g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
        if (g_strv_contains(WORDS("--all", "--baseline", "--by", "--columns", "--decimal",
                                  "--delimiter", "--fit", "--gate", "--group", "--header",
                                  "--higher_is_better", "--ignore", "--interval", "--margin",
                                  "--metric", "--missing", "--pareto", "--name", "--ok",
                                  "--recording", "--scaling", "--sort", "--step", "--top", "--unit",
                                  "--where"),
                            name))
            g_strv_builder_add(flags, *word);
    }
    return g_strv_builder_end(flags);
}

static void check_printable(const char *command, const char *text, size_t size)
{
    if (!g_utf8_validate_len(text, size, NULL))
        finding("%s printed what is not UTF-8:\n%s", command, text);
    for (const char *p = text; *p; p = g_utf8_next_char(p)) {
        if (g_unichar_iscntrl(g_utf8_get_char(p)) && *p != '\n' && *p != '\t')
            finding("%s printed a control character:\n%s", command, text);
    }
}

static void check_json(const char *command, size_t size, int status)
{
    g_autoptr(cJSON) answer = json_parse(output, size, "the output", NULL);

    if (json_int(answer, "return", -1) != status)
        finding("%s printed no JSON object with \"return\": %d\n%s", command, status, output);
}

int run_ckx(const char *const *words, const char *const *flags)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    FILE *own_output = stdout, *own_errors = stderr;
    g_autofree char *errors = NULL;
    size_t output_size, errors_size;

    g_strv_builder_add(builder, "ckx");
    g_strv_builder_addv(builder, (const char **)words);
    if (flags)
        g_strv_builder_addv(builder, (const char **)flags);

    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_clear_pointer(&output, free);
    stdout = open_memstream(&output, &output_size);
    stderr = open_memstream(&errors, &errors_size);

    int status = ckx_main((int)g_strv_length(argv), argv);
    fclose(stdout);
    fclose(stderr);
    stdout = own_output;
    stderr = own_errors;

    if (g_strv_contains(words, "--out=json"))
        check_json(*words, output_size, status);
    else if (status != CKX_OK && !errors_size)
        finding("%s failed without a message", *words);
    check_printable(*words, output, output_size);
    check_printable(*words, errors, errors_size);
    return status;
}

const char *ckx_output(void)
{
    return output;
}
