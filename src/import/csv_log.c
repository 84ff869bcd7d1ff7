#include "import/csv_log.h"

#include "base/text.h"

static void column_free(void *data)
{
    LogColumn *column = data;

    g_free(column->latest_label);
    g_hash_table_unref(column->labels);
    g_free(column);
}

Log *log_open(Importer *importer, const ImportInput *input, GError **err)
{
    Delimited *file = delimited_open(input->text, input->length, importer->options, err);

    if (!file)
        return NULL;

    Log *log = g_new(Log, 1);
    *log = (Log){.importer = importer,
                 .options = importer->options,
                 .file = file,
                 .columns = g_ptr_array_new_with_free_func(column_free),
                 .skipped_lines = g_hash_table_new(NULL, NULL),
                 .crash_lines = g_hash_table_new(NULL, NULL)};
    LIST_EACH (const char, name, file->names) {
        LogColumn *column = list_add(&log->columns, g_new0(LogColumn, 1));
        column->name = name;
        column->labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    return log;
}

void log_free(Log *log)
{
    g_ptr_array_unref(log->columns);
    g_hash_table_unref(log->skipped_lines);
    g_hash_table_unref(log->crash_lines);
    delimited_free(log->file);
    g_free(log);
}

LogColumn *log_column_named(const Log *log, const char *name)
{
    return list_find(log->columns, name);
}

bool log_cell_is_missing(const Log *log, const char *text)
{
    return cell_is_missing(text) || cell_is_one_of(text, AS_WORDS(log->options->missing));
}

bool log_name_has(const LogColumn *column, const char *const *words)
{
    g_auto(GStrv) parts = text_split(column->name, "_./ ()[]");

    for (char **part = parts; *part; part++) {
        if (cell_is_one_of(*part, words))
            return true;
    }
    return false;
}

bool log_words_vary(const LogColumn *column)
{
    return g_hash_table_size(column->labels) > 1;
}

void example_keep(Example *first, const char *text, long line)
{
    const char *end;

    if (first->line)
        return;
    first->line = line;
    g_strlcpy(first->text, text, sizeof first->text);
    g_utf8_validate(first->text, -1, &end);
    first->text[end - first->text] = '\0';
}
