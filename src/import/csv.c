#include "import/csv.h"

#include <math.h>

#include "base/json_print.h"
#include "base/shell.h"
#include "base/text.h"
#include "import/csv_log.h"
#include "import/csv_numbers.h"
#include "import/csv_survey.h"
#include "import/csv_units.h"

static bool is_number(const char *text, double value)
{
    CellNumber number;

    return cell_number(text, &number) &&
           fmin(number.as[DECIMAL_POINT], number.as[DECIMAL_COMMA]) == value;
}

static bool says_yes(const char *text)
{
    return cell_is_one_of(text, WORDS("true", "yes", "y", "t")) || is_number(text, 1);
}

static bool says_no(const char *text)
{
    return cell_is_one_of(text, WORDS("false", "no", "n", "f")) || is_number(text, 0);
}

/* ROW_STATUSES if the cell could mean either. */
static RowStatus status_in(const Log *log, const LogColumn *column, const char *text)
{
    RowStatus named = cell_status(text);
    CellNumber number;

    if (column->role == ROLE_METRIC)
        return named == ROW_STATUSES ? ROW_OK : named;
    if (log_cell_is_missing(log, text))
        return ROW_OK;
    if (column->role == ROLE_EXIT_CODE && cell_number(text, &number) &&
        (number.as[DECIMAL_POINT] == 0 || !log->options->ok))
        return number.as[DECIMAL_POINT] == 0 ? ROW_OK : ROW_FAILED;
    if (log->options->ok)
        return cell_is_one_of(text, AS_WORDS(log->options->ok)) ? ROW_OK
               : named == ROW_OK || named == ROW_STATUSES       ? ROW_FAILED
                                                                : named;
    if (named != ROW_STATUSES || column->role == ROLE_STATUS || !(says_yes(text) || says_no(text)))
        return named;
    return says_yes(text) == (column->role == ROLE_SUCCESS) ? ROW_OK : ROW_FAILED;
}

static bool judge_row(const Log *log, Row *row, const LogColumn *column, const char *text,
                      GError **err)
{
    RowStatus status = status_in(log, column, text);

    if (status == ROW_STATUSES)
        return fail(err,
                    "line %ld: \"%s\" in column \"%s\" could mean success or failure; "
                    "--ok=WORD,... lists what means success, and --ignore=%s leaves the column out",
                    log->file->line, text, column->name, shell_quoted(column->name));
    if (status > row->status && !row->reason) {
        g_autofree char *reason =
            g_strdup_printf("%s is %s on line %ld", column->name, text, log->file->line);
        row->reason = table_intern(log->importer->table, reason);
    }
    row->status = MAX(row->status, status);
    return true;
}

/* So that variants which pool a setting's levels in different measure are not compared. */
static void count_level(TableVariant *variant, const LogColumn *column, const char *text)
{
    cJSON *levels = json_object_in(json_object_at(&variant->description->mix), column->name);
    CellNumber number;
    g_autofree char *level = cell_number(text, &number) && column->role == ROLE_METRIC
                                 ? g_strdup_printf("%.15g", number.as[column->mark])
                                 : g_strdup(text);

    json_set_number(levels, level, json_int(levels, level, 0) + 1);
}

/* A column that is the same throughout a variant only says more about it. */
static void forget_constant_mixes(G_GNUC_UNUSED void *levels, void *variant,
                                  G_GNUC_UNUSED void *unused)
{
    cJSON **mix = &((TableVariant *)variant)->description->mix;

    for (cJSON *column = json_first(*mix), *next; column; column = next) {
        next = column->next;
        if (json_length(column) < 2)
            cJSON_Delete(cJSON_DetachItemViaPointer(*mix, column));
    }
    if (!json_first(*mix))
        g_clear_pointer(mix, cJSON_Delete);
}

static bool read_cell(const Log *log, TableVariant *variant, guint at, guint index, GError **err)
{
    const LogColumn *column = log_column(log, index);
    const char *text = delimited_cell(log->file, index);
    Row *row = variant_row(variant, at);
    double value;

    if (column->is_pooled)
        count_level(variant, column, text);
    switch (column->role) {
    case ROLE_METRIC:
        if (!log_read_number(log, column, text, &value, err))
            return false;
        if (isnan(value) && cell_is_not_finite(text) &&
            !cell_is_one_of(text, AS_WORDS(log->options->missing)))
            value = INFINITY;
        if (column->numbers || isinf(value))
            columns_set(&variant->metrics, column->name, at, value);
        return !isnan(value) || judge_row(log, row, column, text, err);
    case ROLE_STATUS:
    case ROLE_EXIT_CODE:
    case ROLE_SUCCESS:
    case ROLE_FAILURE:
        return judge_row(log, row, column, text, err);
    case ROLE_STEP:
        if (!log_read_number(log, column, text, &value, err))
            return false;
        row->step = isfinite(value) ? value : NAN;
        return true;
    case ROLE_WARMUP:
        row->warmup = says_yes(text);
        return true;
    case ROLE_REASON:
        if (log_cell_is_missing(log, text))
            return true;
        row->reason = table_intern(log->importer->table, text);
        /* A message in a column called error is a failure in itself. */
        if (text_after(column->name, "error") && !says_no(text) && cell_status(text) != ROW_OK)
            row->status = MAX(row->status, ROW_FAILED);
        return true;
    default:
        return true;
    }
}

/* Such levels stay apart, since -O2 is not -o2, but more often they are a slip. */
static void note_spelling(Importer *importer, const char *factor, const char *level)
{
    g_autofree char *folded = g_utf8_casefold(level, -1),
                    *key = g_strconcat(factor, "\n", folded, NULL);
    const char *first = g_hash_table_lookup(importer->spellings, key);

    if (!first)
        g_hash_table_insert(importer->spellings, g_steal_pointer(&key), g_strdup(level));
    else if (!text_equal(first, level))
        importer_note(
            importer, "similar_levels", "If they mean the same, spell them alike.",
            "\"%s\" and \"%s\" in column \"%s\" differ only in case, and were kept apart.", first,
            level, factor);
}

static TableVariant *add_variant(const Log *log, GError **err)
{
    g_autoptr(cJSON) factors = cJSON_CreateObject();

    for (guint i = 0; i < log->columns->len; i++) {
        if (log_column(log, i)->role == ROLE_FACTOR)
            json_set_text(factors, log_column(log, i)->name, delimited_cell(log->file, i));
    }
    JSON_EACH (factor, factors)
        note_spelling(log->importer, factor->string, factor->valuestring);

    TableVariant *variant = importer_variant(log->importer, factors, NULL, err);
    for (guint i = 0; variant && i < log->columns->len; i++) {
        const LogColumn *column = log_column(log, i);
        if (column->role == ROLE_CONSTANT)
            json_set_text(variant->choices, column->name, column->first_label);
        if (column->role == ROLE_STEP && !text_equal(variant_step_name(variant), column->name)) {
            g_free(variant->description->step_name);
            variant->description->step_name = g_strdup(column->name);
        }
        if (log_stated_unit(column))
            variant_note_unit(variant, column->name, log_stated_unit(column));
    }
    return variant;
}

static TableVariant *variant_of_row(const Log *log, GHashTable *known, GString *key, GError **err)
{
    g_string_truncate(key, 0);
    for (guint i = 0; i < log->columns->len; i++) {
        if (log_column(log, i)->role == ROLE_FACTOR)
            json_print_text(key, delimited_cell(log->file, i));
    }

    TableVariant *variant = g_hash_table_lookup(known, key->str);
    if (!variant && (variant = add_variant(log, err)))
        g_hash_table_insert(known, g_strdup(key->str), variant);
    return variant;
}

static bool has_factors(const Log *log)
{
    LIST_EACH (const LogColumn, column, log->columns) {
        if (column->role == ROLE_FACTOR)
            return true;
    }
    return false;
}

static bool read_rows(const Log *log, GError **err)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);

    log->file->place = log->file->first_row;
    while (delimited_next(log->file, NULL)) {
        if (g_hash_table_contains(log->skipped_lines, GSIZE_TO_POINTER(log->file->line)))
            continue;

        bool crashed = g_hash_table_contains(log->crash_lines, GSIZE_TO_POINTER(log->file->line));
        if (crashed && has_factors(log))
            return fail(err,
                        "line %ld tells of a failure, but not of which variant; make it a row "
                        "with FAILED in place of the number, or delete it",
                        log->file->line);

        TableVariant *variant = variant_of_row(log, known, key, err);
        if (!variant)
            return fail_in(err, "line %ld: ", log->file->line);
        if (crashed) {
            g_autofree char *reason =
                g_strdup_printf("line %ld says: %s", log->file->line, delimited_cell(log->file, 0));
            importer_add_row(log->importer, variant, ROW_FAILED, reason);
            continue;
        }

        guint at = importer_add_row(log->importer, variant, ROW_OK, NULL);
        for (guint i = 0; i < log->columns->len; i++) {
            if (!read_cell(log, variant, at, i, err))
                return false;
        }
    }
    g_hash_table_foreach(known, forget_constant_mixes, NULL);
    log_note_settings(log, known);
    return true;
}

/* A log of nothing but failures has no numbers either, and is a result all the same. */
static bool check_measures_something(const Log *log, GError **err)
{
    LIST_EACH (const LogColumn, column, log->columns) {
        if (column->role == ROLE_METRIC && (column->numbers || !column->words))
            return true;
    }
    return fail(err,
                "no column from line %ld on holds numbers; if it is a table, give "
                "--delimiter=CHARACTER or --header=LINE",
                log->file->first_row.line);
}

bool csv_recognise(const ImportInput *input)
{
    return !input->starts_like_json;
}

bool csv_read(Importer *importer, const ImportInput *input, GError **err)
{
    g_autoptr(Log) log = log_open(importer, input, err);

    return log && log_survey(log, err) && check_measures_something(log, err) &&
           log_settle_units(log, err) && read_rows(log, err);
}
