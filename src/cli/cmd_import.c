/* import: result files become a recording, and an archive or a folder of CK's a repo. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "analysis/analyse.h"
#include "analysis/select.h"
#include "analysis/trends.h"
#include "base/fs.h"
#include "base/notice.h"
#include "base/shell.h"
#include "base/words.h"
#include "cli/cmd_archive.h"
#include "cli/cmd_results.h"
#include "cli/cmd_store.h"
#include "cli/command.h"
#include "cli/given_secrets.h"
#include "cli/options.h"
#include "cli/planning.h"
#include "cli/present.h"
#include "import/import.h"
#include "import/store.h"
#include "redact/conceal.h"
#include "secret/secrets.h"
#include "store/descriptor.h"

typedef struct {
    char *path;
} FolderArgs;

static const OptionGroup import_options = {
    "Files",
    OPTIONS(
        {OPTION(ImportOptions, name), OPT_TEXT, "PATTERN",
         "Take factors from the files' names, as in {workload}_{backend}.csv. --by takes them from "
         "columns, and compares along the first."},
        {OPTION(ImportOptions, step), OPT_TEXT, "COLUMN",
         "The x axis of series, or none. By default step or epoch."},
        {OPTION(ImportOptions, ignore), OPT_WORDS, "COLUMN,...", "Leave these columns out."},
        {OPTION(ImportOptions, skip), OPT_WORDS, "LABEL,...",
         "Leave out the rows that start with these, such as Mean; none keeps such rows as runs."},
        {OPTION(ImportOptions, missing), OPT_WORDS, "WORD,...",
         "These cells mean no value, as empty ones and NA do."},
        {OPTION(ImportOptions, ok), OPT_WORDS, "WORD,...",
         "In a status column, these mean success and no others do."},
        {OPTION(ImportOptions, encoding), OPT_TEXT, "NAME",
         "For files that are not UTF-8, such as UTF-16 or WINDOWS-1252."},
        {OPTION(ImportOptions, decimal), OPT_TEXT, "point|comma",
         "The decimal mark, where the numbers do not show it."},
        {OPTION(ImportOptions, delimiter), OPT_TEXT, "CHARACTER",
         "What separates cells; also tab or space."},
        {"where", OPT_LIST, "CONDITION", "Store every row, but judge only these, as show does."},
        {OPTION(ImportOptions, header), OPT_NUMBER, "LINE", "The line that names the columns."},
        {OPTION(ImportOptions, columns), OPT_WORDS, "NAME,...",
         "Name the columns of a file without a header; with --header, rename them."}),
};

static const OptionGroup folder_options = {
    "With import repo[:NAME]",
    OPTIONS({OPTION(FolderArgs, path), OPT_TEXT, "DIR",
             "Register this folder instead of the current one."},
            {"trust", OPT_FLAG, NULL, "Allow its code to run from now on."}),
};

/* How to judge the results is kept with them, so that `show` and `report` need no flags. */
static void keep_question(Table *table, const Question *question, const cJSON *options)
{
    cJSON *plan = table_recording(table, 0)->header->plan;

    WORDS_EACH (key, WORDS("metric", "by", "baseline", "margin", "interval", "higher_is_better",
                           "lower_is_better", "unit", "running_total"))
        if (json_get(options, key))
            json_set_copy(plan, key, json_get(question->options, key));
}

/* Here --by names all the columns that are factors, and one of them is compared along. */
static cJSON *question_options(const Invocation *call)
{
    cJSON *options = json_copy(call->options);
    g_auto(GStrv) by = json_words(json_get(options, "by"));

    if (*by && by[1] && json_get(options, "baseline"))
        json_remove(options, "by");
    else if (*by)
        json_set(options, "by", json_from_words(WORDS(*by)));
    return options;
}

/* The rest of a file is in its record, so its hash would let a password be guessed. */
static void conceal_imported(Table *table, cJSON *options)
{
    if (!conceal_table(secrets(), table))
        return;
    LIST_EACH (ImportedFile, file, table_recording(table, 0)->header->imported)
        g_clear_pointer(&file->sha256, g_free);
    conceal_plan(secrets(), options);
}

static bool import_files(Invocation *call, const char *const *paths, GError **err)
{
    if (!conceal_labels(call, err))
        return false;

    Destination destination = destination_of(call, "import");
    if (!check_destination(call, &destination, err))
        return false;

    g_autoptr(cJSON) options = question_options(call);
    g_autoptr(ImportOptions) reading = import_options_read(call->options);
    g_autoptr(Table) table = import_read(paths, reading, err);
    if (table)
        conceal_imported(table, options);

    g_autoptr(Question) question = table ? question_new(table, options, err) : NULL;
    if (!question || !question_check_metrics(question, table, err) ||
        !question_check_directions(question, false, err) ||
        !trends_check_table(options, table, err) || !table_check_conditions(table, options, err))
        return false;
    keep_question(table, question, options);
    if ((is_recorded(call) && !import_store(table, call->store, &destination, err)) ||
        !table_select(table, options, false, err))
        return false;

    /* All the rows are stored as they were read, and then looked at as `show` does. */
    g_autoptr(Question) of_selection = question_new(table, options, err);
    return of_selection && present_record(call, analyse(table, of_selection), err);
}

/* Workbooks are zips too, and say so in the name of their first member. */
static bool is_ck_archive(const char *path)
{
    enum { FIRST_NAME_OFFSET = 30 };
    g_auto(Fd) fd = fs_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char start[64] = "";

    if (fd < 0 || read(fd, start, sizeof start - 1) < 0 || !text_after(start, "PK\x03\x04"))
        return false;
    WORDS_EACH (name, WORDS("[Content_Types]", "_rels/", "docProps/", "xl/", "mimetype"))
        if (text_after(start + FIRST_NAME_OFFSET, name))
            return false;
    return true;
}

static char *repo_name_for(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL),
                    *name = g_path_get_basename(whole);

    if (g_str_has_suffix(name, ".zip"))
        name[strlen(name) - strlen(".zip")] = '\0';
    return alias_from_text(name);
}

/* As `show`, with a store that knows of the new repo. */
static bool show_repo(Invocation *call, const char *experiments, GError **err)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(Store) store = store_open();
    Invocation before = *call;

    g_ptr_array_add(operands, (void *)experiments);
    call->command = &show_command;
    call->operands = operands;
    call->store = store;

    bool shown = show_command.run(call, err);
    call->command = before.command;
    call->operands = before.operands;
    call->store = before.store;
    return shown;
}

/* An import that fails leaves nothing. A folder is only unregistered. */
static void take_back_repo(const char *name)
{
    g_autoptr(Store) store = store_open();
    g_autoptr(GError) fault = NULL;
    const Repo *repo = store_repo(store, name, &fault);

    if (!repo || !repo_remove(repo, &fault))
        warn("repo:%s is left behind: %s", name, fault->message);
}

/* CK's entries are read as they are, so all that is needed is to make them a repo. */
static bool import_repo(Invocation *call, const char *path, GError **err)
{
    g_autofree char *experiments = fs_join(path, "experiment"), *usual = repo_name_for(path);
    const RecordArgs *record = options_of(call, &record_options);
    const ImportOptions *reading = options_of(call, &import_options);
    const char *name = record->record_repo ? record->record_repo : usual;
    const char *stray = record->record_uoa   ? "record_uoa"
                        : *record->tags      ? "tags"
                        : !is_recorded(call) ? "no_record"
                        : reading->name      ? "name"
                                             : NULL;
    g_autofree char *all = g_strconcat(name, ":experiment:*", NULL);

    if (fs_is_dir(path) && !fs_is_dir(experiments))
        return fail_usage(err, "%s is a folder, but no CK repo with experiments; name its files",
                          path);
    if (call->operands->len > 1)
        return fail_usage(err, "%s becomes a repo of its own; import it alone", path);
    if (stray)
        return fail_usage(err, "%s becomes a repo, which --record_repo names; --%s does not apply",
                          path, stray);
    if (!(fs_is_dir(path) ? add_folder_as_repo : unzip_as_repo)(call, name, path, err))
        return false;
    g_string_truncate(call->text, 0);
    if (!show_repo(call, all, err)) {
        take_back_repo(name);
        return fail_in(err, "%s was not imported: ", path);
    }
    say(call, "%s", "");
    say(call, "Added repo:%s. To see it again:", name);
    say(call, "  ckx show %s", shell_quoted(all));
    return true;
}

/* CK's `import repo` registers the current folder, under the name that the folder gives itself. */
static bool register_folder(Invocation *call, const char *name, const char *path, GError **err)
{
    g_autofree char *dir = g_canonicalize_filename(path ? path : ".", NULL),
                    *usual = repo_name_for(dir);
    g_autoptr(Descriptor) own = descriptor_of(dir);

    if (!fs_is_dir(dir))
        return fail(err, "there is no folder %s", dir);
    return add_folder_as_repo(call, *name ? name : own->alias ? own->alias : usual, dir, err);
}

static bool cmd_import(Invocation *call, GError **err)
{
    g_autofree const char **paths = g_new0(const char *, call->operands->len + 1);
    const FolderArgs *folder = options_of(call, &folder_options);
    const char *first = call->operands->pdata[0];
    const char *repo = text_equal(first, "repo") ? "" : text_after(first, "repo:");

    if (repo && call->operands->len == 1 && (folder->path || !fs_is_file(first)))
        return register_folder(call, repo, folder->path, err);
    if (folder->path || call->trust)
        return fail_usage(err, "--path and --trust go with `import repo`");
    for (guint i = 0; i < call->operands->len; i++) {
        paths[i] = call->operands->pdata[i];
        if (fs_is_dir(paths[i]) || is_ck_archive(paths[i]))
            return import_repo(call, paths[i], err);
    }
    return import_files(call, paths, err);
}

const Command import_command = {
    .name = "import",
    .operands = "FILE ...",
    .summary = "Store results from CSV logs, benchmark harnesses or CK",
    .description =
        "Knows each file by its content, stores them all as one experiment, and prints "
        "the verdicts; two files are compared case by case. It reads logs, and the results of Go, "
        "pytest-benchmark, pyperf, asv, JMH, Criterion, libtest, BenchmarkTools, Catch2, Google "
        "Benchmark, hyperfine, llama-bench, fio, wrk, perf stat and nvidia-smi, and Chrome traces. "
        "A CK archive or folder becomes a repo.",
    .example = "ckx import logs/*.csv --name='{workload}_{backend}.csv' --record_uoa=keras",
    .fewest_operands = 1,
    .most_operands = -1,
    .modules = "",
    .groups = GROUPS(&import_options, &verdict_options, &record_options, &folder_options),
    .run = cmd_import,
};
