#include "analysis/select.h"

#include <math.h>
#include <string.h>

#include "analysis/cases.h"
#include "analysis/logs.h"
#include "analysis/units.h"
#include "analysis/values.h"
#include "base/words.h"
#include "import/cell.h"
#include "table/pool.h"

#define WHOLE_VARIANT G_MAXUINT

const StructType selection_type = STRUCT_TYPE(Selection, {FIELD(Selection, where)},
                                              {FIELD(Selection, group)}, {FIELD(Selection, sort)});

char *list_names(const GPtrArray *names)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
    return g_string_free(text, false);
}

static const char *first_among(const GPtrArray *names, const char *const *spellings)
{
    for (; *spellings; spellings++)
        LIST_EACH (const char, name, names)
            if (text_equal(name, *spellings))
                return name;
    return NULL;
}

char *table_metric_named(const Table *table, const char *name)
{
    g_autoptr(GPtrArray) metrics = table_metrics(table);
    g_autofree char *column = column_name(name);

    return g_strdup(first_among(metrics, WORDS(name, column)));
}

const char *factor_named(const GPtrArray *factors, const char *name)
{
    g_autofree char *variable = g_strconcat("env.", name, NULL),
                    *dependency = g_strconcat("deps.", name, NULL), *column = column_name(name);

    return first_among(factors, WORDS(name, variable, dependency, column));
}

static bool fail_unknown(const Table *table, const char *option, const char *name, GError **err)
{
    g_autoptr(GPtrArray) factors = table_factor_names(table);
    g_autoptr(GPtrArray) names = table_metrics(table);
    g_autofree char *listed = list_names(factors);

    g_ptr_array_extend(names, factors, NULL, NULL);
    g_ptr_array_add(names, NULL);

    g_autofree char *suggestion = text_suggestion(name, "", AS_WORDS(names->pdata));
    return fail_usage(err, "--%s: there is no factor or metric \"%s\"%s%s%s", option, name,
                      suggestion, *listed ? "; the factors are " : "", listed);
}

/* A step's name, or a choice that is no factor. */
static Key key_of_variants(const Table *table, const char *name)
{
    g_autofree char *variable = g_strconcat("env.", name, NULL), *column = column_name(name);

    LIST_EACH (const TableVariant, variant, table->variants) {
        if (text_equal(variant_step_name(variant), column))
            return (Key){KEY_STEP, g_strdup(column), false};
        for (const char *const *spelling = WORDS(name, variable); *spelling; spelling++) {
            if (json_get(variant->choices, *spelling))
                return (Key){KEY_LEVEL, g_strdup(*spelling), false};
        }
    }
    return (Key){0};
}

static bool key_find(const Table *table, const char *option, const char *name, Key *key,
                     GError **err)
{
    g_autoptr(GPtrArray) factors = table_factor_names(table);
    const char *factor = factor_named(factors, name), *as_metric = text_after(name, "metric.");
    char *metric = factor ? NULL : table_metric_named(table, as_metric ? as_metric : name);

    *key = factor                           ? (Key){KEY_LEVEL, g_strdup(factor), false}
           : metric                         ? (Key){KEY_METRIC, metric, false}
           : text_equal(name, "status")     ? (Key){KEY_STATUS, g_strdup(name), false}
           : text_equal(name, "point")      ? (Key){KEY_POINT, g_strdup(name), false}
           : text_equal(name, "repetition") ? (Key){KEY_REPETITION, g_strdup(name), false}
                                            : key_of_variants(table, name);
    return key->name || fail_unknown(table, option, name, err);
}

static void key_clear(void *key)
{
    g_free(((Key *)key)->name);
}

/* Text, or a number, or text that is a number. */
typedef struct {
    const char *text;
    double number;
} Value;

static Value text_value(const char *text)
{
    double number;
    return (Value){text, text_to_number(text, &number) ? number : NAN};
}

static Value key_value(const Key *key, const TableVariant *variant, guint index)
{
    const Row *row = index == WHOLE_VARIANT ? NULL : variant_row(variant, index);

    switch (key->kind) {
    case KEY_LEVEL:
        return text_value(json_text_or(variant->factors, key->name,
                                       json_text_or(variant->choices, key->name, "")));
    case KEY_METRIC:
        return (Value){NULL, row ? columns_get(&variant->metrics, key->name, index)
                                 : variant_mean(variant, key->name)};
    case KEY_STEP:
        return (Value){NULL, row && variant_step_name(variant) ? row->step : NAN};
    case KEY_REPETITION:
        return (Value){NULL, row ? (double)row->repetition : NAN};
    case KEY_STATUS:
        return (Value){row_status_name(row ? row->status : variant_status(variant, NULL)), NAN};
    default:
        return (Value){row ? row->point : variant_point(variant), NAN};
    }
}

static bool is_missing(Value value)
{
    return !value.text && isnan(value.number);
}

static int compare_values(Value a, Value b)
{
    if (!isnan(a.number) && !isnan(b.number))
        return (a.number > b.number) - (a.number < b.number);
    return level_compare(a.text ? a.text : "", b.text ? b.text : "");
}

typedef struct {
    Key key;
    const char *relation;
    GPtrArray *operands;
} Condition;

static void condition_clear(Condition *condition)
{
    key_clear(&condition->key);
    g_clear_pointer(&condition->operands, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Condition, condition_clear)

/* As in --vary, commas separate and \, is a comma. */
static GPtrArray *split_operands(const char *text, bool is_list)
{
    GPtrArray *operands = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) operand = g_string_new(NULL);

    for (const char *p = text;; p++) {
        if (*p && !(is_list && *p == ',')) {
            p += *p == '\\' && p[1] == ',';
            g_string_append_c(operand, *p);
            continue;
        }
        g_ptr_array_add(operands, g_strstrip(text_compose(operand->str)));
        g_string_truncate(operand, 0);
        if (!*p)
            return operands;
    }
}

static bool condition_parse(const Table *table, const char *text, Condition *condition,
                            GError **err)
{
    static const char *const relations[] = {"!=", "!~", "<=", ">=", "==", "=", "<", ">", "~"};
    size_t length = strcspn(text, "!=<>~");
    g_autofree char *name = g_strstrip(g_strndup(text, length));

    for (size_t i = 0; i < G_N_ELEMENTS(relations) && !condition->relation; i++)
        condition->relation = text_after(text + length, relations[i]) ? relations[i] : NULL;
    if (!condition->relation || !*name)
        return fail_usage(err,
                          "write --where=NAME=VALUE, or use one of != < <= > >= ~ !~ and put it in "
                          "quotes; not --where=%s",
                          text);
    if (!key_find(table, "where", name, &condition->key, err))
        return false;
    condition->operands = split_operands(text + length + strlen(condition->relation),
                                         !strpbrk(condition->relation, "<>~"));

    KeyKind kind = condition->key.kind;
    bool numeric = kind == KEY_METRIC || kind == KEY_STEP || kind == KEY_REPETITION;
    LIST_EACH (const char, operand, condition->operands) {
        if (numeric && (strchr(condition->relation, '~') || isnan(text_value(operand).number)))
            return fail_usage(err, "--where=%s: %s can only be compared with a plain number", text,
                              name);
    }
    return true;
}

static bool relates(const char *relation, Value value, const char *operand)
{
    if (strchr(relation, '~'))
        return value.text && strstr(value.text, operand);

    Value other = text_value(operand);
    int order = compare_values(value, other);
    if (*relation != '<' && *relation != '>')
        return !order || (value.text && g_pattern_match_simple(operand, value.text));
    if (!isnan(other.number) && text_equal(value.text, ""))
        return false;
    return order ? (order < 0) == (*relation == '<') : relation[1] == '=';
}

static bool holds(const Condition *condition, const TableVariant *variant, guint row)
{
    Value value = key_value(&condition->key, variant, row);
    bool any = false;

    if (is_missing(value))
        return false;

    g_autofree char *composed =
        value.text && !g_str_is_ascii(value.text) ? text_compose(value.text) : NULL;
    value.text = composed ? composed : value.text;
    LIST_EACH (const char, operand, condition->operands)
        any = any || relates(condition->relation, value, operand);
    return any != (*condition->relation == '!');
}

static bool asks_for_survivors(const char *condition)
{
    return g_regex_match_simple("^\\s*status\\s*==?\\s*ok\\s*$", condition, G_REGEX_RAW, 0);
}

bool selects_survivors(const Selection *selection)
{
    WORDS_EACH (text, selection->where)
        if (asks_for_survivors(text))
            return true;
    return false;
}

static bool is_about_rows(const Condition *condition, bool each_row)
{
    KeyKind kind = condition->key.kind;
    return kind != KEY_LEVEL && (each_row || (kind != KEY_METRIC && kind != KEY_STATUS));
}

static bool keep_rows(const Condition *condition, TableVariant *variant)
{
    g_autofree bool *kept = g_new(bool, variant->rows->len + 1);

    for (guint row = 0; row < variant->rows->len; row++) {
        kept[row] = holds(condition, variant, row);
        variant->failures_left_out += !kept[row] && variant_row(variant, row)->status != ROW_OK;
    }
    variant_keep_rows(variant, kept);
    return variant->rows->len > 0;
}

static bool apply(Table *table, const char *text, bool each_row, bool rows_now, GError **err)
{
    g_auto(Condition) condition = {0};
    guint kept = 0;

    if (!condition_parse(table, text, &condition, err))
        return false;
    if ((is_about_rows(&condition, each_row) || asks_for_survivors(text)) != rows_now)
        return true;
    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table_variant(table, i);
        /* A wrong output is marked in one run, and condemns the build in all. */
        if (!each_row && asks_for_survivors(text) &&
            variant_status(variant, NULL) == ROW_WRONG_OUTPUT)
            continue;
        if (rows_now ? keep_rows(&condition, variant) : holds(&condition, variant, WHOLE_VARIANT)) {
            table->variants->pdata[i] = table->variants->pdata[kept];
            table->variants->pdata[kept++] = variant;
        }
    }
    g_ptr_array_set_size(table->variants, (gint)kept);
    if (!kept)
        error_set(err, CKX_NOT_FOUND, "nothing is left after --where=%s", text);
    return kept > 0;
}

bool table_check_conditions(const Table *table, const cJSON *options, GError **err)
{
    g_autoptr(Selection) selection = selection_read(options);

    WORDS_EACH (text, selection->where) {
        g_auto(Condition) condition = {0};
        if (!condition_parse(table, text, &condition, err))
            return false;
    }
    return true;
}

static bool group(Table *table, GStrv names, GError **err)
{
    g_autoptr(GPtrArray) factors = g_ptr_array_new_with_free_func(g_free);

    for (char **name = names; *name; name++) {
        Key key;
        if (!key_find(table, "group", *name, &key, err))
            return false;

        g_autofree char *factor = key.name;
        if (key.kind != KEY_LEVEL)
            return fail_usage(err, "--group takes factors, and %s is not one", factor);
        texts_add_unique(&factors, factor);
    }
    if (*names)
        table_group(table, factors);
    return true;
}

bool table_select(Table *table, const cJSON *options, bool each_row, GError **err)
{
    g_autoptr(Selection) selection = selection_read(options);
    g_autoptr(Plan) given = plan_read(options);

    table_split_cases(table, options, each_row);
    if (!each_row) {
        units_convert(table, given->unit);
        logs_take_differences(table, given);
    }
    /* Rows go first, so that a mean, and the end of a run, are those of the rows that are left. */
    for (int rows_now = 1; rows_now >= 0; rows_now--) {
        if (!rows_now && !each_row)
            logs_take_final_values(table, given);
        WORDS_EACH (text, selection->where) {
            if (!apply(table, text, each_row, rows_now, err))
                return false;
        }
    }
    table_drop_unused_recordings(table);
    return (!selection->group || group(table, selection->group, err)) &&
           table_check_gaps(table, err);
}

GArray *sort_keys_new(const Table *table, const cJSON *options, GError **err)
{
    g_autoptr(Selection) selection = selection_read(options);
    g_auto(GStrv) names = json_words(selection->sort);
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(Key));

    g_array_set_clear_func(keys, key_clear);
    for (char **name = names; *name; name++) {
        Key key;
        if (!key_find(table, "sort", *name + (**name == '-'), &key, err))
            return NULL;
        key.descending = **name == '-';
        g_array_append_val(keys, key);
    }
    return g_steal_pointer(&keys);
}

typedef struct {
    const Table *table;
    const GArray *keys;
    Value *of_variants; /* each variant's value of each key, which is too dear to find twice */
} Sorter;

static Value sort_value(const Sorter *sorter, guint k, const RowPlace *place)
{
    const Key *key = &g_array_index(sorter->keys, Key, k);

    return place->row == WHOLE_VARIANT || key->kind == KEY_LEVEL
               ? sorter->of_variants[place->variant * sorter->keys->len + k]
               : key_value(key, table_variant(sorter->table, place->variant), place->row);
}

static int compare_places(const void *left, const void *right, void *data)
{
    const Sorter *sorter = data;

    for (guint k = 0; k < sorter->keys->len; k++) {
        Value a = sort_value(sorter, k, left), b = sort_value(sorter, k, right);
        int order = is_missing(a) || is_missing(b)                   ? is_missing(a) - is_missing(b)
                    : g_array_index(sorter->keys, Key, k).descending ? compare_values(b, a)
                                                                     : compare_values(a, b);
        if (order)
            return order;
    }
    return 0;
}

GArray *sorted_places(const Table *table, const GArray *keys, bool rows)
{
    g_autofree Value *values = g_new(Value, (gsize)table->variants->len * keys->len + 1);
    GArray *places = g_array_new(false, false, sizeof(RowPlace));

    for (guint v = 0; v < table->variants->len; v++) {
        const TableVariant *variant = table_variant(table, v);
        for (guint k = 0; k < keys->len; k++)
            values[v * keys->len + k] =
                key_value(&g_array_index(keys, Key, k), variant, WHOLE_VARIANT);
        for (guint i = 0; i < (rows ? variant->rows->len : 1); i++) {
            RowPlace place = {v, rows ? i : WHOLE_VARIANT};
            g_array_append_val(places, place);
        }
    }
    if (keys->len)
        g_array_sort_with_data(places, compare_places, &(Sorter){table, keys, values});
    return places;
}
