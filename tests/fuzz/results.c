/* Harnesses for other people's results and entries, through to all that is shown of them. */
#include <string.h>

#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "build/marks.h"
#include "build/support.h"
#include "bundle/stored.h"
#include "cli/commands.h"
#include "cli/parse.h"
#include "fuzz.h"
#include "import/formats.h"
#include "import/import.h"
#include "probe/opencl/metrics.h"
#include "probe/opencl/trace/dvdt.h"
#include "record/experiment.h"
#include "store/lookup.h"

#define LOCAL "home/repos/local"

/* No input reaches a report's style and script. */
const unsigned char report_css[] = "", report_js[] = "";

/* A line of flags, and then the file. */
void fuzz_csv(const char *data, size_t size)
{
    g_auto(GStrv) flags = parts_flags(data);
    g_autoptr(GPtrArray) operands = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(cJSON) options = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    Invocation call = {command_find("import", NULL)->command, operands, options};
    size_t skipped = MIN(size, strcspn(data, "\n") + 1);

    if (!parse_arguments(&call, flags, NULL))
        return;
    sandbox_write("input", data + skipped, size - skipped);

    g_autoptr(ImportOptions) reading = import_options_read(options);
    g_autoptr(Table) table = import_read(WORDS("input"), reading, &error);
    check_outcome(table, &error);
}

/* Another harness's results, straight from memory. */
void fuzz_harness(const char *data, size_t size)
{
    const ImportOptions none = {0};
    g_autofree char *text = g_utf8_make_valid(data, (gssize)size);
    g_autoptr(Importer) importer = importer_new(header_new(), &none);
    g_autoptr(GError) error = NULL;

    importer->label = "input";
    importer->path = size % 2 ? "input" : NULL;
    check_outcome(formats_read(importer, text, strlen(text), &error), &error);
}

static void try_report(const char *path, const char *const *flags)
{
    g_autofree char *flag = g_strconcat("--output=", path, NULL);

    if (run_ckx(WORDS("report", "experiment:e", flag, "--out=json"), flags) != CKX_OK)
        return;

    size_t size;
    g_autofree char *page = fs_read(path, JSON_MAX_BYTES, &size, NULL);
    if (!page || !g_utf8_validate_len(page, size, NULL))
        finding("%s is missing or is not UTF-8", path);
    if (g_str_has_suffix(path, ".tex") && !g_str_is_ascii(page))
        finding("%s has a character that LaTeX may not know", path);
    /* Markdown's blocks of code need no escapes. */
    if (!g_str_has_suffix(path, ".md") && strstr(page, "<script>fuzz"))
        finding("a record's text became markup in %s", path);
}

/* Whatever is imported must open again. */
void fuzz_import(const char *data, size_t size)
{
    g_auto(GStrv) flags = parts_flags(data);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    parts_write(data, size, "in");
    g_strv_builder_add_many(words, "import", "--record_uoa=e", NULL);

    g_autoptr(GPtrArray) names = fs_list("in");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = fs_join("in", names->pdata[i]), *start = fs_read_line(path);
        if (!start || text_after(start, "PK"))
            return; /* it would become a repo */
        g_strv_builder_add(words, path);
    }

    g_auto(GStrv) command = g_strv_builder_end(words);
    if (run_ckx(AS_WORDS(command), AS_WORDS(flags)) != CKX_OK)
        return;
    if (run_ckx(WORDS("export", "experiment:e", "--out=json"), NULL) != CKX_OK)
        finding("an import does not open: %s", ckx_output());
    try_report("page.html", NULL);
}

/* What a replay would read, before it lays anything out. */
static void try_bundle(void)
{
    g_autoptr(Store) store = store_open();
    g_autoptr(Entry) entry = store_find_in(store, "experiment", "e", NULL);
    g_autoptr(RecordingHeader) header =
        recording_load_header(LOCAL "/experiment/e/recordings/1", NULL);
    g_autoptr(GError) error = NULL;

    if (!entry || !header)
        return;

    g_autoptr(Bundle) bundle = bundle_from_header(entry, header, &error);
    check_outcome(bundle, &error);
}

/* The files of an experiment: ckx's recordings, CK's points, or both. */
void fuzz_record(const char *data, size_t size)
{
    g_auto(GStrv) given = parts_flags(data);
    const char *const *flags = AS_WORDS(given);

    sandbox_write(LOCAL "/experiment/e/.cm/meta.json", "{}", 2);
    parts_write(data, size, LOCAL "/experiment/e");
    if (run_ckx(WORDS("show", "experiment:e"), flags) == CKX_FAILED)
        return;
    try_report("page.html", flags);
    /* Each reads the record again, so an input gets only some of the other views. */
    switch (size % 4) {
    case 0:
        try_report("page.md", flags);
        try_bundle();
        break;
    case 1:
        run_ckx(WORDS("compare", "experiment:e", "experiment:e"), flags);
        try_report("table.tex", flags);
        run_ckx(WORDS("check", "experiment:e", "--repair"), NULL);
        break;
    case 2:
        run_ckx(WORDS("export", "experiment:e", "--out=json"), flags);
        run_ckx(WORDS("export", "experiment:e", "--series", "--warmups"), NULL);
        run_ckx(WORDS("report", "experiment:e", "--brief", "--rename=a=b=c", "--order=b"), flags);
        run_ckx(WORDS("report", "experiment:e", "--brief"), flags);
        break;
    default:
        run_ckx(WORDS("export", "experiment:e", "--summary"), NULL);
        run_ckx(WORDS("trace", "experiment:e"), NULL);
    }
}

/* The files of a repo: its descriptor, aliases and entries. */
void fuzz_store(const char *data, size_t size)
{
    parts_write(data, size, LOCAL);
    run_ckx(WORDS("ls", "local:*:*"), NULL);
    run_ckx(WORDS("search", "local:*:*", "--tags=a", "--out=json"), NULL);
    run_ckx(WORDS("load", "program:p"), NULL);
    run_ckx(WORDS("find", "b0ac08fe1d3c2615:0123456789abcdef"), NULL);
    run_ckx(WORDS("show", "env"), NULL);
    run_ckx(WORDS("check", "repo:local", size % 2 ? "--repair" : "--out=json"), NULL);
    run_ckx(WORDS("update", "program:p", "--tags=b"), NULL);
    run_ckx(WORDS("mv", "program:p", "::q"), NULL);
    run_ckx(WORDS("rm", "local:program:*", "--force"), NULL);
    sandbox_check_only(LOCAL "/");
}

static void try_command(const Program *program, const char *key, Problems *problems)
{
    g_autoptr(GError) error = NULL;
    const ProgramCommand *command = program_choose_command(program, key, &error);

    if (!check_outcome(command, &error))
        return;

    const char *line = command->run_time.run_cmd_main;
    g_ptr_array_unref(program_requirements(program, command));
    support_check_run(program, command, problems);
    g_free(marks_fill(program, line ? line : "", MARKS_IN_SHELL, NULL, problems));
}

/* A program's meta.json, as far as it is read before anything is built. */
void fuzz_program(const char *data, size_t size)
{
    sandbox_write(LOCAL "/program/p/.cm/meta.json", data, size);
    sandbox_write(LOCAL "/program/p/a.c", "", 0);
    sandbox_write(LOCAL "/script/s/.cm/meta.json", "{}", 2);

    g_autoptr(Store) store = store_open();
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = program_load(store_find_in(store, "program", "p", NULL), &error);
    g_auto(Problems) problems = {0};
    if (!check_outcome(program, &error))
        return;
    support_check_program(program, &problems);
    LIST_EACH (ProgramCommand, command, program->commands)
        try_command(program, command->name, &problems);
}

static void try_trace(const char *path)
{
    if (run_ckx(WORDS("trace", path), NULL) != CKX_OK)
        return;
    run_ckx(WORDS("trace", path, "--calls"), NULL);
    run_ckx(WORDS("trace", path, "--calls", "--out=json"), NULL);
    if (run_ckx(WORDS("trace", path, "--timeline=timeline.json"), NULL) != CKX_OK)
        return;

    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) timeline = json_read_file("timeline.json", &error);
    if (!timeline)
        finding("%s", error->message);
}

void fuzz_cltrace(const char *data, size_t size)
{
    g_autoptr(cJSON) metrics = cJSON_CreateObject();
    g_autoptr(GError) error = NULL;
    FILE *nowhere = fopen("/dev/null", "we");

    sandbox_write("trace/1.cltrace", data, size);
    try_trace("trace");
    check_outcome(trace_write_dvdt("trace", nowhere, &error), &error);
    check_outcome(opencl_collect("trace", metrics, &error), &error);
    fclose(nowhere);
}

void fuzz_dvdt(const char *data, size_t size)
{
    sandbox_write("input", data, size);
    try_trace("input");
}
