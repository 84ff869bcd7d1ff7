#include "analysis/question.h"

#include <math.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/select.h"
#include "base/notice.h"
#include "base/text.h"
#include "record/cell.h"

#define DEFAULT_MARGIN_PERCENT 2

static bool has_level(const Table *table, const char *factor, const char *level)
{
    for (guint i = 0; i < table->variants->len; i++) {
        if (text_equal(json_text(table_variant(table, i)->factors, factor), level))
            return true;
    }
    return false;
}

static bool varies(const Table *table, const char *factor)
{
    for (guint i = 1; i < table->variants->len; i++) {
        if (!text_equal(json_text(table_variant(table, i)->factors, factor),
                        json_text(table_variant(table, 0)->factors, factor)))
            return true;
    }
    return false;
}

/* The baseline may be given as LEVEL or as FACTOR=LEVEL. NULL if it is not one of this factor's. */
static const char *baseline_level(const Question *question, const Table *table, const char *factor)
{
    const char *rest = text_after(question->baseline, factor);

    if (question->baseline && has_level(table, factor, question->baseline))
        return question->baseline;
    return rest && *rest == '=' && has_level(table, factor, rest + 1) ? rest + 1 : NULL;
}

static bool has_imports(const Table *table)
{
    for (guint i = 0; i < table->recordings->len; i++) {
        if (recording_is_imported(table->recordings->pdata[i]))
            return true;
    }
    return false;
}

static bool choose_factors(Question *question, const Table *table, GError **err)
{
    g_auto(GStrv) asked = json_words(json_get(question->options, "by"));
    g_autoptr(cJSON) factors = table_factors(table);
    g_autofree char *known = json_join(factors, ", ");
    bool baseline_found = !question->baseline;

    for (char **name = asked; *name; name++) {
        const char *factor = factor_named(factors, *name);
        if (!factor)
            return fail_usage(err, "--by: there is no factor \"%s\"%s%s", *name,
                              *known ? "; there are " : "", known);
        json_push_unique(question->by, factor);
    }

    const char *natural = !*asked && !question->baseline && has_imports(table)
                              ? default_factor(table, question, factors)
                              : NULL;
    if (natural)
        json_push_text(question->by, natural);
    JSON_EACH (factor, factors) {
        const char *name = factor->valuestring;
        if (!json_first(question->by) &&
            (question->baseline ? baseline_level(question, table, name) != NULL
                                : varies(table, name)))
            json_push_text(question->by, name);
    }
    JSON_EACH (factor, question->by)
        baseline_found = baseline_found || baseline_level(question, table, factor->valuestring);
    return baseline_found || fail_usage(err, "--baseline: \"%s\" is not a level of %s",
                                        question->baseline, *asked ? asked[0] : "any factor");
}

/* An imported column goes by one spelling, however the user writes it. */
static void respell_metrics(cJSON *options, const Table *table)
{
    for (const char *const *key = WORDS("metric", "higher_is_better", "lower_is_better"); *key;
         key++) {
        g_auto(GStrv) names = json_words(json_get(options, *key));
        cJSON *list = *names ? json_set(options, *key, cJSON_CreateArray()) : NULL;
        for (char **name = names; *name; name++) {
            g_autofree char *known = table_metric_named(table, *name);
            json_push_unique(list, known ? known : *name);
        }
    }

    g_autoptr(cJSON) units = json_copy(json_get(options, "unit"));
    JSON_EACH (unit, cJSON_IsObject(units) ? units : NULL) {
        g_autofree char *known = table_metric_named(table, unit->string);
        if (known && !text_equal(known, unit->string))
            json_set_copy(json_get(options, "unit"), known, unit);
    }
}

static void choose_metrics(Question *question, const Table *table)
{
    if (has_imports(table))
        respell_metrics(question->options, table);

    g_auto(GStrv) asked = json_words(json_get(question->options, "metric"));
    const char *usual = has_imports(table) ? default_metric(table, question) : "execution_time";
    question->metrics = json_from_words(*asked ? AS_WORDS(asked) : WORDS(usual));
    JSON_EACH (extractor, *asked ? NULL : json_get(question->options, "extract")) {
        if (extractor->string)
            json_push_unique(question->metrics, extractor->string);
    }
}

/* A later word on one metric leaves the others as they were. */
static void note_directions(cJSON *directions, const cJSON *options)
{
    for (int higher = 0; higher <= 1; higher++) {
        g_auto(GStrv) metrics =
            json_words(json_get(options, higher ? "higher_is_better" : "lower_is_better"));
        for (char **metric = metrics; *metric; metric++)
            json_set_bool(directions, *metric, higher);
    }
}

/* --where and --group can take away what the plan compared, and then the defaults apply. */
static void forget_what_is_gone(cJSON *plan, const Table *table, const cJSON *factors)
{
    g_auto(GStrv) by = json_words(json_get(plan, "by"));
    g_autofree char *baseline = json_scalar_text(json_get(plan, "baseline"));
    bool baseline_found = false;

    for (char **name = by; *name; name++) {
        if (!factor_named(factors, *name) || !varies(table, factor_named(factors, *name)))
            json_remove(plan, "by");
    }
    JSON_EACH (factor, factors) {
        baseline_found = baseline_found || (varies(table, factor->valuestring) &&
                                            baseline_level(&(Question){.baseline = baseline}, table,
                                                           factor->valuestring));
    }
    if (!baseline_found)
        json_remove(plan, "baseline");
}

static cJSON *inherit_options(const Table *table, const cJSON *options)
{
    const Recording *latest = table->recordings->pdata[table->recordings->len - 1];
    g_autoptr(cJSON) factors = table_factors(table);
    cJSON *all = cJSON_CreateObject();

    json_merge(all, json_get(latest->header, "plan"));
    if (json_get(options, "where") || json_get(options, "group"))
        forget_what_is_gone(all, table, factors);
    /* What the plan compared says nothing about how to compare whole entries. */
    if (table->by_entry) {
        json_remove(all, "by");
        json_remove(all, "gate");
    }
    if (table->by_entry || json_get(options, "by"))
        json_remove(all, "baseline");
    if (json_get(options, "baseline") && json_length(factors) > 1 && !json_get(options, "by"))
        json_remove(all, "by");
    cJSON *directions = cJSON_CreateObject();
    note_directions(directions, all);
    note_directions(directions, options);
    json_merge(all, options);
    json_set(all, "directions", directions);
    return all;
}

Question *question_new(const Table *table, const cJSON *options, GError **err)
{
    g_autoptr(Question) question = g_new0(Question, 1);

    question->options = inherit_options(table, options);
    question->by = cJSON_CreateArray();
    question->baseline = json_scalar_text(json_get(question->options, "baseline"));
    question->gate = json_number(question->options, "gate") / 100;
    question->margin = json_number(question->options, "margin") / 100;
    if (isnan(question->margin))
        question->margin = DEFAULT_MARGIN_PERCENT / 100.0;
    question->looks = 1;
    for (guint i = 0; i < table->recordings->len; i++)
        question->looks =
            MAX(question->looks,
                json_int(((Recording *)table->recordings->pdata[i])->header, "looks", 1));
    choose_metrics(question, table);

    const char *interval = json_text_or(question->options, "interval", "t");
    question->bca = g_ascii_strcasecmp(interval, "bca") == 0;
    if (!question->bca && !text_equal(interval, "t")) {
        error_set(err, CKX_USAGE, "--interval must be t or bca, not \"%s\"", interval);
        return NULL;
    }
    question->order = sort_keys_new(table, options, err);
    return question->order && choose_factors(question, table, err) ? g_steal_pointer(&question)
                                                                   : NULL;
}

void question_free(Question *question)
{
    cJSON_Delete(question->options);
    cJSON_Delete(question->metrics);
    cJSON_Delete(question->by);
    g_free(question->baseline);
    g_clear_pointer(&question->order, g_array_unref);
    g_free(question);
}

bool question_check_metrics(const Question *question, const Table *table, GError **err)
{
    g_autoptr(GPtrArray) known = table_metrics(table);

    if (!known->len)
        return true; /* nothing ran, and the failures say why */
    g_ptr_array_add(known, NULL);
    JSON_EACH (direction, json_get(question->options, "directions")) {
        if (!g_strv_contains(AS_WORDS(known->pdata), direction->string))
            warn("a direction is given for \"%s\", but no run has that metric", direction->string);
    }
    JSON_EACH (metric, question->metrics) {
        if (g_strv_contains(AS_WORDS(known->pdata), metric->valuestring))
            continue;

        g_autofree char *suggestion =
            text_suggestion(metric->valuestring, "", AS_WORDS(known->pdata));
        return fail(err, "no run has the metric \"%s\"%s", metric->valuestring, suggestion);
    }
    return true;
}

static bool ends_with_word(const char *name, const char *word)
{
    size_t length = strlen(name), tail = strlen(word);

    return length >= tail && g_ascii_strcasecmp(name + length - tail, word) == 0 &&
           (length == tail || strchr("_./ ", name[length - tail - 1]));
}

static bool ends_with_any(const char *name, const char *const *words)
{
    for (; *words; words++) {
        if (ends_with_word(name, *words))
            return true;
    }
    return false;
}

static bool names_a_cost(const char *name)
{
    return ends_with_any(name, WORDS("time", "runtime", "elapsed", "duration", "latency", "loss",
                                     "error", "s", "ms", "us", "ns"));
}

/* The length of the first `length` characters, less the punctuation at their end. */
static size_t without_tail(const char *name, size_t length)
{
    while (length && strchr("_ %)]", name[length - 1]))
        length--;
    return length;
}

/* "requests/sec" and "speed (img/s)" are rates, but "time/s" is a time in seconds. */
static bool is_rate(const char *metric)
{
    g_autofree char *name = g_strndup(metric, without_tail(metric, strlen(metric)));
    const char *slash = strrchr(name, '/');

    if (!slash || !cell_is_one_of(slash + 1 + strspn(slash + 1, "_ "), WORDS("s", "sec", "second")))
        return false;
    name[without_tail(name, slash - name)] = '\0';
    return !names_a_cost(name);
}

const char *metric_unit(const Question *question, const char *metric)
{
    static const char *const endings[][2] = {
        {"bytes_per_second", "B/s"},
        {"per_second", "/s"},
        {"per_sec", "/s"},
        {"per_s", "/s"},
        {"time", "s"},
        {"s", "s"},
        {"seconds", "s"},
        {"sec", "s"},
        {"elapsed", "s"},
        {"duration", "s"},
        {"runtime", "s"},
        {"time_with_module", "s"},
        {"binary_size", "B"},
        {"obj_size", "B"},
        {"code_size", "B"},
        {"ms", "ms"},
        {"us", "us"},
        {"ns", "ns"},
        {"rss", "B"},
        {"bytes", "B"},
        {"frequency", "Hz"},
        {"temperature", "°C"},
    };
    const char *declared = json_text(json_get(question->options, "unit"), metric);

    if (declared)
        return declared;
    /* A number taken from a program's output could be in any unit, unless its name spells one. */
    if (json_at(question->options, "extract", metric, NULL) && ends_with_word(metric, "time") &&
        !text_equal(metric, "execution_time"))
        return "";
    /* A rate's unit is in its name already, and is not the second that the name ends in. */
    if (is_rate(metric))
        return ends_with_word(metric, "bytes/s") ? "B/s" : "";
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (ends_with_word(metric, endings[i][0]))
            return endings[i][1];
    }
    return text_after(metric, "parts.") ? "s" : "";
}

static bool names_a_gain(const char *name)
{
    if (ends_with_any(name, WORDS("accuracy", "acc", "throughput", "per_second", "per_sec", "per_s",
                                  "accuracy_top1", "accuracy_top5", "speedup", "flops", "mflops",
                                  "gflops", "tflops", "bandwidth", "fps", "qps", "iops")))
        return true;
    /* A part or a phase can be called map or f1 too. */
    return ends_with_any(name, WORDS("f1", "f1_score", "map", "auc", "recall", "iou", "bleu")) &&
           !text_after(name, "parts.") && !strstr(name, "time");
}

bool metric_higher_is_better(const Question *question, const char *metric)
{
    const cJSON *declared = json_at(question->options, "directions", metric, NULL);

    if (declared)
        return cJSON_IsTrue(declared);
    if (is_rate(metric))
        return true;

    /* What is in brackets qualifies the name, and either side of a slash may be a group. */
    g_autofree char *name = g_strndup(metric, *metric ? 1 + strcspn(metric + 1, "([@") : 0);
    bool ends_in_a_word = names_a_gain(metric) || names_a_cost(metric);
    g_auto(GStrv) parts = text_split(ends_in_a_word ? metric : name, "/");
    bool gain = false;
    for (char **part = parts; *part; part++) {
        (*part)[without_tail(*part, strlen(*part))] = '\0';
        if (names_a_gain(*part))
            gain = true;
        else if (names_a_cost(*part))
            return false;
    }
    return gain;
}

static void group_free(void *data)
{
    Group *group = data;

    cJSON_Delete(group->within);
    g_ptr_array_unref(group->members);
    g_free(group);
}

/* The first, unless it is an import that measured other things altogether. */
static const TableVariant *default_baseline(const Question *question, const Table *table)
{
    const char *metric = json_first(question->metrics)->valuestring;

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        if (!recording_is_imported(variant->recording) || columns_find(&variant->metrics, metric) ||
            variant_status(variant, NULL) != ROW_OK)
            return variant;
    }
    return table_variant(table, 0);
}

GPtrArray *question_groups(const Question *question, const Table *table, const char *factor)
{
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    const char *asked = baseline_level(question, table, factor);
    const char *baseline =
        asked ? asked : json_text(default_baseline(question, table)->factors, factor);

    for (guint i = 0; i < table->variants->len; i++) {
        g_autoptr(cJSON) within = json_copy(table_variant(table, i)->factors);
        json_remove(within, factor);

        g_autofree char *levels = json_print(within, JSON_COMPACT);
        Group *group = g_hash_table_lookup(by_levels, levels);
        if (!group) {
            group = g_new(Group, 1);
            *group = (Group){.within = g_steal_pointer(&within), .members = g_ptr_array_new()};
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_levels, g_steal_pointer(&levels), group);
        }

        bool is_baseline =
            text_equal(json_text(table_variant(table, i)->factors, factor), baseline);
        g_ptr_array_insert(group->members, is_baseline ? 0 : -1, GUINT_TO_POINTER(i));
        group->has_baseline = group->has_baseline || is_baseline;
    }
    return groups;
}
