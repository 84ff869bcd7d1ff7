#include "analysis/cases.h"

#include <math.h>

#include "analysis/groups.h"
#include "analysis/values.h"
#include "base/json_print.h"
#include "base/text.h"
#include "plan/variant.h"
#include "table/cases.h"

#define NOT_REPORTED "the run did not report this case"
#define MAYBE_SKIPPED "pytest skipped some tests, and this may be one"

/* One case, over all variants. */
typedef struct {
    const RunCase *example; /* one that went well, if any did */
    guint number;
} Case;

typedef struct {
    const Table *from;
    Table *into;
    GPtrArray *cases;    /* Case, in order of first appearance */
    GHashTable *by_key;  /* their levels as text -> Case */
    GHashTable *by_name; /* the same by their names and packages */
    GHashTable *skipped; /* TableVariant -> the set of Cases that it may have skipped */
    GHashTable *of_run;  /* RunCase -> Case */
    GHashTable *metrics; /* that any case has */
    GHashTable *flat;    /* the same as CASE.METRIC */
    GPtrArray *asked;    /* the metrics of whole runs that are compared */
    GPtrArray *settings; /* the cases' parameters that follow from the plan's factors */
    cJSON *factors;      /* {a case's factor: its name in the table} */
    bool one_case_each;  /* no variant has two */
    bool copies_whole;   /* each case gets the whole run's metrics */
} Splitter;

static void splitter_clear(Splitter *splitter)
{
    g_clear_pointer(&splitter->into, table_free);
    g_ptr_array_unref(splitter->cases);
    g_hash_table_unref(splitter->by_key);
    g_hash_table_unref(splitter->by_name);
    g_hash_table_unref(splitter->skipped);
    g_hash_table_unref(splitter->of_run);
    g_hash_table_unref(splitter->metrics);
    g_hash_table_unref(splitter->flat);
    g_ptr_array_unref(splitter->asked);
    g_ptr_array_unref(splitter->settings);
    cJSON_Delete(splitter->factors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

/* A stored record may have anything in a member. */
static const cJSON *object_or_none(const cJSON *json)
{
    return cJSON_IsObject(json) ? json : NULL;
}

/* {factor: level}, of those that are the same in all its cases; NULL if it has no case. */
static cJSON *common_levels(const TableVariant *variant)
{
    cJSON *common = NULL;

    LIST_EACH (const GPtrArray, cases, variant->cases) {
        LIST_EACH (const RunCase, one, cases) {
            if (!common)
                json_merge(common = cJSON_CreateObject(), object_or_none(one->factors));
            for (cJSON *level = json_first(common), *next; level; level = next) {
                next = level->next;
                if (!json_equal(level, json_get(one->factors, level->string)))
                    cJSON_Delete(cJSON_DetachItemViaPointer(common, level));
            }
        }
    }
    return common;
}

static char *source_of(const Table *table, const TableVariant *variant)
{
    const GitState *revision = variant->description->revision;

    return g_strdup_printf("%s %d %d %s", revision && revision->commit ? revision->commit : "",
                           revision && revision->dirty, (int)variant->recording->invocation,
                           table->by_entry ? json_text_or(variant->factors, "experiment", "") : "");
}

/*
 * Between commits or recordings, a case with another name or size is another case. So each of those
 * must have the same several levels. `commons` has each variant's common_levels.
 */
static bool varies_in_each_source(const Table *table, const GPtrArray *commons, const char *factor)
{
    g_autoptr(cJSON) sources = cJSON_CreateObject();

    for (guint i = 0; i < commons->len; i++) {
        g_autofree char *source = source_of(table, table_variant(table, i));
        if (commons->pdata[i])
            json_set_bool(json_object_in(sources, source),
                          json_text_or(commons->pdata[i], factor, ""), true);
    }
    JSON_EACH (levels, sources)
        if (json_length(levels) < 2 || !json_equal(levels, json_first(sources)))
            return false;
    return true;
}

static bool varies_within(const TableVariant *variant, const cJSON *common, const char *factor)
{
    LIST_EACH (const GPtrArray, cases, json_get(common, factor) ? NULL : variant->cases)
        LIST_EACH (const RunCase, one, cases)
            if (json_get(one->factors, factor))
                return true;
    return false;
}

/*
 * A harness reports what the plan varies, such as the number of threads, as a parameter of every
 * case. That tells the variants apart and not the cases, which would otherwise have no counterpart.
 */
static void find_settings(Splitter *splitter)
{
    const GPtrArray *variants = splitter->from->variants;
    g_autoptr(GPtrArray) commons = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    g_autoptr(cJSON) factors = cJSON_CreateObject();

    LIST_EACH (const TableVariant, variant, variants) {
        cJSON *common = common_levels(variant);
        g_ptr_array_add(commons, common);
        json_merge(factors, common);
    }
    JSON_EACH (factor, factors) {
        bool of_cases = false;
        for (guint i = 0; i < commons->len; i++)
            of_cases |= varies_within(variants->pdata[i], commons->pdata[i], factor->string);
        if (!of_cases && varies_in_each_source(splitter->from, commons, factor->string))
            texts_add_unique(&splitter->settings, factor->string);
    }
}

static bool counts_cpus(const RunCase *one)
{
    return json_get(one->factors, "gomaxprocs") != NULL;
}

static Case *note_case(Splitter *splitter, const RunCase *one)
{
    g_autoptr(cJSON) levels = cJSON_CreateObject();

    JSON_EACH (factor, object_or_none(one->factors))
        if (!list_has_text(splitter->settings, factor->string))
            json_set_copy(levels, factor->string, factor);

    char *key = json_print(levels, JSON_SORTED);
    char *name = g_strconcat(json_text_or(one->factors, "package", ""), "\n", one->name, NULL);
    Case *known = g_hash_table_lookup(splitter->by_key, key),
         *namesake = g_hash_table_lookup(splitter->by_name, name);

    /* Go's -N may be taken for the CPUs in one run's output, and for part of a name in another's.
     */
    if (!known && namesake && counts_cpus(namesake->example) != counts_cpus(one))
        known = namesake;
    if (!known) {
        known = g_new(Case, 1);
        *known = (Case){one, splitter->cases->len};
        g_ptr_array_add(splitter->cases, known);
    }
    if (known->example->status != ROW_OK)
        known->example = one;
    g_hash_table_insert(splitter->by_key, key, known);
    g_hash_table_insert(splitter->by_name, name, known);
    g_hash_table_insert(splitter->of_run, (void *)one, known);
    JSON_EACH (metric, object_or_none(one->metrics)) {
        g_hash_table_add(splitter->metrics, metric->string);
        g_hash_table_add(splitter->flat, case_metric_name(one, metric->string));
    }
    return known;
}

static void survey(Splitter *splitter)
{
    splitter->one_case_each = true;
    LIST_EACH (const TableVariant, variant, splitter->from->variants) {
        const Case *first = NULL;
        LIST_EACH (const GPtrArray, cases, variant->cases) {
            LIST_EACH (const RunCase, one, cases) {
                const Case *known = note_case(splitter, one);
                first = first ? first : known;
                splitter->one_case_each &= known == first;
            }
        }
    }
}

/* Earlier releases kept Google Benchmark's cases only as parts, and compared their sum. */
static bool has_only_sums(const TableVariant *variant)
{
    const char *part = variant->parts.names->len ? variant->parts.names->pdata[0] : NULL;
    g_autofree char *metric = part ? g_strconcat(part, ".real_time", NULL) : NULL;

    for (guint row = 0; metric && row < variant->rows->len; row++) {
        if (!variant_cases(variant, row) && !isnan(columns_get(&variant->metrics, metric, row)))
            return true;
    }
    return false;
}

/* A search needs one figure to rank by, and a replay repeats the findings of its original. */
static bool must_stay_whole(const Table *table)
{
    LIST_EACH (const Recording, recording, table->recordings) {
        const cJSON *original = recording->header->replay_of;
        if (header_stage(recording->header) != STAGE_NONE ||
            (json_first(json_get(original, "comparisons")) && !json_yes(original, "by_case")))
            return true;
    }
    LIST_EACH (const TableVariant, variant, table->variants)
        if (has_only_sums(variant))
            return true;
    return false;
}

/* Returns whether it is a metric of the cases. */
static bool note_asked(Splitter *splitter, const char *metric)
{
    if (text_is_empty(metric) || g_hash_table_contains(splitter->metrics, metric))
        return true;
    texts_add_unique(&splitter->asked, metric);
    return false;
}

static Plan *plan_with(const Table *table, const cJSON *options)
{
    g_autoptr(cJSON) document = cJSON_CreateObject();

    json_merge(document, table_recording(table, table->recordings->len - 1)->header->plan);
    json_merge(document, options);
    return plan_read(document);
}

/* Returns whether the cases are among what is asked for. */
static bool read_question(Splitter *splitter, const Plan *plan)
{
    bool wanted = !*plan->metric && !json_get(plan->extract, "execution_time");
    /* What the user extracts keeps its name. */
    JSON_EACH (extractor, plan->extract)
        g_hash_table_remove(splitter->metrics, extractor->string);
    for (char **metric = plan->metric; *metric; metric++)
        wanted |= note_asked(splitter, *metric);
    JSON_EACH (extractor, *plan->metric ? NULL : plan->extract)
        note_asked(splitter, extractor->string);
    LIST_EACH (const Gate, gate, plan->gate)
        wanted |= note_asked(splitter, gate->metric) && *gate->metric;
    LIST_EACH (const PlanClaim, claim, plan->claims)
        note_asked(splitter, claim->metric);
    return wanted;
}

static double most_skipped(const TableVariant *variant)
{
    double most = 0;

    for (guint row = 0; row < variant->rows->len; row++)
        most = fmax(most, columns_get(&variant->metrics, SKIPPED_TESTS, row));
    return most;
}

/*
 * pytest only counts its skipped tests, and they need not be benchmarks. A case that is gone was
 * removed if that count is as it was, and may otherwise be among them.
 */
static void note_skipped(Splitter *splitter, const TableVariant *baseline,
                         const TableVariant *candidate)
{
    double count = most_skipped(candidate);
    GHashTable *cases = g_hash_table_lookup(splitter->skipped, candidate);

    if (!count || count == most_skipped(baseline))
        return;
    if (!cases)
        g_hash_table_insert(splitter->skipped, (void *)candidate,
                            cases = g_hash_table_new(NULL, NULL));
    LIST_EACH (const GPtrArray, run, baseline->cases)
        LIST_EACH (const RunCase, one, run)
            g_hash_table_add(cases, g_hash_table_lookup(splitter->of_run, one));
}

static void find_skipped(Splitter *splitter, const Plan *plan)
{
    const Table *table = splitter->from;
    g_autoptr(GPtrArray) factors = table_factor_names(table);

    LIST_EACH (const char, factor, factors) {
        g_autoptr(GPtrArray) groups = table_groups(table, factor, plan->baseline, "execution_time");
        LIST_EACH (const Group, group, groups)
            for (guint i = 1; group->has_baseline && i < group->members->len; i++)
                note_skipped(splitter, group_variant(table, group, 0),
                             group_variant(table, group, i));
    }
}

static void name_factors(Splitter *splitter)
{
    g_autoptr(GPtrArray) planned = table_factor_names(splitter->from);

    splitter->into->case_factors = g_ptr_array_new_with_free_func(g_free);
    LIST_EACH (const Case, known, splitter->cases) {
        JSON_EACH (factor, object_or_none(known->example->factors)) {
            if (list_has_text(splitter->settings, factor->string))
                continue;

            g_autofree char *name = g_strconcat(
                list_has_text(planned, factor->string) ? "case." : "", factor->string, NULL);
            json_set_text(splitter->factors, factor->string, name);
            texts_add_unique(&splitter->into->case_factors, name);
        }
    }
}

/* With the whole's rows, but no figures yet. Without a case, it stands for the whole run. */
static TableVariant *add_variant(Splitter *splitter, const TableVariant *whole, const RunCase *one)
{
    VariantDescription *description = variant_describe(whole);
    g_autoptr(cJSON) named = json_copy(whole->factors);

    JSON_EACH (factor, splitter->factors) {
        const char *level = json_text_or(one ? one->factors : NULL, factor->string, "");
        json_set_text(description->factors, factor->valuestring, level);
        if (*level)
            json_set_text(named, factor->valuestring, level);
    }
    g_free(description->name);
    description->name = variant_name(named, whole->name);
    g_clear_pointer(&description->output, g_free);
    if (one) {
        g_free(description->main_metric);
        description->main_metric = g_strdup(one->main_metric);
        json_merge(json_object_at(&description->directions), object_or_none(one->directions));
    }

    TableVariant *variant = table_take_variant(splitter->into, whole->recording, description);
    g_array_append_vals(variant->rows, whole->rows->data, whole->rows->len);
    variant->whole_run = !one;
    return variant;
}

static void copy_whole(const Splitter *splitter, TableVariant *variant, const TableVariant *whole)
{
    LIST_EACH (const char, metric, whole->metrics.names) {
        bool of_cases = g_hash_table_contains(splitter->flat, metric) ||
                        g_hash_table_contains(splitter->metrics, metric) ||
                        g_str_has_suffix(metric, "execution_time");
        if (!of_cases || !whole->cases || list_has_text(splitter->asked, metric))
            columns_add(&variant->metrics, metric,
                        g_array_copy((GArray *)columns_find(&whole->metrics, metric)));
    }
    for (guint i = 0; i < whole->series->len; i++) {
        Series series = g_array_index(whole->series, Series, i);
        g_array_ref(series.values);
        g_array_append_val(variant->series, series);
    }
}

static TableVariant *add_case(Splitter *splitter, const TableVariant *whole, const Case *known,
                              const char *why_absent)
{
    TableVariant *variant = add_variant(splitter, whole, known->example);

    /* Until a run is found to have it. */
    for (guint i = 0; i < variant->rows->len; i++) {
        Row *row = variant_row(variant, i);
        if (row->status == ROW_OK) {
            row->status = ROW_UNAVAILABLE;
            row->reason = why_absent;
        }
    }
    return variant;
}

static void fill_row(const Splitter *splitter, TableVariant *variant, guint at, const RunCase *one)
{
    Row *row = variant_row(variant, at);

    row->status = one->status < ROW_STATUSES ? one->status : ROW_FAILED;
    row->reason = table_intern((Table *)splitter->from, one->reason);
    JSON_EACH (metric, object_or_none(one->metrics))
        if (g_hash_table_contains(splitter->metrics, metric->string))
            columns_set(&variant->metrics, metric->string, at, json_value(metric));
    JSON_EACH (unit, object_or_none(one->units))
        if (g_hash_table_contains(splitter->metrics, unit->string))
            variant_note_unit(variant, unit->string, cJSON_GetStringValue(unit));
}

static void split_runs(Splitter *splitter, const TableVariant *whole)
{
    g_autofree TableVariant **variants = g_new0(TableVariant *, splitter->cases->len);

    for (guint row = 0; row < whole->rows->len; row++) {
        LIST_EACH (const RunCase, one, variant_cases(whole, row)) {
            const Case *known = g_hash_table_lookup(splitter->of_run, one);
            TableVariant **variant = &variants[known->number];
            *variant = *variant ? *variant : add_case(splitter, whole, known, NOT_REPORTED);
            if (variant_row(whole, row)->status == ROW_OK)
                fill_row(splitter, *variant, row, one);
        }
    }

    GHashTable *skipped = g_hash_table_lookup(splitter->skipped, whole);
    LIST_EACH (const Case, known, skipped ? splitter->cases : NULL)
        if (!variants[known->number] && g_hash_table_contains(skipped, known))
            add_case(splitter, whole, known, MAYBE_SKIPPED);
    for (guint i = 0; splitter->copies_whole && i < splitter->cases->len; i++) {
        if (variants[i])
            copy_whole(splitter, variants[i], whole);
    }
}

static bool has_run_well(const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++)
        if (variant_row(variant, i)->status == ROW_OK)
            return true;
    return false;
}

static void split_variant(Splitter *splitter, const TableVariant *whole)
{
    bool is_plain = !whole->cases && has_run_well(whole);

    if (whole->cases)
        split_runs(splitter, whole);
    /* A variant that never ran has not lost its cases: it has failed in all of them. */
    LIST_EACH (const Case, known, whole->cases || is_plain ? NULL : splitter->cases)
        add_case(splitter, whole, known, NOT_REPORTED);
    if (is_plain || (splitter->asked->len && !splitter->copies_whole))
        copy_whole(splitter, add_variant(splitter, whole, NULL), whole);
}

static Table *split(const Table *table, const cJSON *options, bool each_row)
{
    if (!table_most_cases(table) || must_stay_whole(table))
        return NULL;

    g_auto(Splitter) splitter = {
        .from = table,
        .into = table_new(),
        .cases = g_ptr_array_new_with_free_func(g_free),
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .skipped = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .of_run = g_hash_table_new(NULL, NULL),
        .metrics = g_hash_table_new(g_str_hash, g_str_equal),
        .flat = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .asked = g_ptr_array_new_with_free_func(g_free),
        .settings = g_ptr_array_new_with_free_func(g_free),
        .factors = cJSON_CreateObject()};
    g_autoptr(Plan) plan = plan_with(table, options);
    find_settings(&splitter);
    survey(&splitter);
    if (!read_question(&splitter, plan))
        return NULL;
    find_skipped(&splitter, plan);
    splitter.copies_whole = each_row || splitter.one_case_each;
    name_factors(&splitter);
    g_ptr_array_unref(splitter.into->recordings);
    splitter.into->recordings = g_ptr_array_ref(table->recordings);
    splitter.into->by_entry = table->by_entry;
    splitter.into->by_recording = table->by_recording;
    LIST_EACH (const TableVariant, whole, table->variants)
        split_variant(&splitter, whole);
    return g_steal_pointer(&splitter.into);
}

Table *table_of_cases(const Table *table, const cJSON *options)
{
    return split(table, options, false);
}

void table_split_cases(Table *table, const cJSON *options, bool each_row)
{
    g_autoptr(Table) cases = split(table, options, each_row);

    if (!cases)
        return;

    GPtrArray *whole = table->variants;
    table->variants = cases->variants;
    cases->variants = whole;
    table->case_factors = g_steal_pointer(&cases->case_factors);
}
