#include "analysis/conclusions.h"

#include <math.h>

#include "analysis/compare.h"
#include "analysis/trends.h"
#include "analysis/values.h"
#include "base/json_print.h"
#include "base/text.h"
#include "table/facts.h"

#define MOST_FEATURES_NAMED 12

Original *summarise_original(const Table *table, const Question *question)
{
    const Recording *recording = table_recording(table, 0);
    g_autoptr(Findings) findings = findings_new();
    Original *original = original_new();

    original->experiment = g_strdup(recording->experiment);
    original->recording = g_strdup(recording->header->id);
    original->started = g_strdup(recording->header->started);
    original->metric = g_strdup(question->metric);
    LIST_EACH (const TableVariant, variant, table->variants) {
        double mean = variant_mean(variant, question->metric);
        if (isfinite(mean))
            json_set_new(json_object_at(&original->means), variant->name, cJSON_CreateNumber(mean));
    }
    original->by_case = table->case_factors != NULL;
    original->facts = table_facts(table, false);

    add_trends(findings, table, question);
    add_comparisons(findings, table, question, false);
    original->comparisons = g_steal_pointer(&findings->comparisons);
    LIST_EACH (Comparison, comparison, original->comparisons) {
        list_free(&fact_difference_type, g_steal_pointer(&comparison->differences));
        g_clear_pointer(&comparison->rerun, g_free);
    }
    return original;
}

/* A CPU has a hundred features; only those that the other lacks are of interest. */
static char *words_not_in(const char *text, const char *other)
{
    g_auto(GStrv) words = text_split(text, " ;"), others = text_split(other, " ;");
    g_autoptr(GString) only = g_string_new(NULL);
    int count = 0;

    for (char **word = words; *word; word++) {
        if (!g_strv_contains(AS_WORDS(others), *word) && count++ < MOST_FEATURES_NAMED)
            g_string_append_printf(only, "%s%s", only->len ? " " : "", *word);
    }
    if (count > MOST_FEATURES_NAMED)
        g_string_append_printf(only, " and %d more", count - MOST_FEATURES_NAMED);
    return count ? g_strdup(only->str) : NULL;
}

static char *side_of(const char *key, const char *value, const char *other)
{
    return value && other && text_equal(key, "cpu features") ? words_not_in(value, other)
                                                             : g_strdup(value);
}

static void add_difference(GPtrArray *differences, const char *key, const cJSON *then,
                           const cJSON *now)
{
    const char *before = json_text(then, key), *after = json_text(now, key);

    if (!fact_differs(key, then, now))
        return;

    ReplayDifference *difference = list_add(&differences, replay_difference_new());
    *difference =
        (ReplayDifference){g_strdup(key), side_of(key, before, after), side_of(key, after, before)};
}

static GPtrArray *differences_from(const Original *original, const Table *table)
{
    g_autoptr(cJSON) now = table_facts(table, true);
    const cJSON *then = original->facts;
    GPtrArray *differences = g_ptr_array_new();
    /* CK recorded much less, and what it left out is not known to differ. */
    bool by_ck = text_equal(original->recording, "ck");

    JSON_EACH (fact, cJSON_IsObject(then) ? then : NULL)
        add_difference(differences, fact->string, then, now);
    JSON_EACH (fact, by_ck ? NULL : now) {
        if (!json_get(then, fact->string) && !fact_is_optional(fact->string))
            add_difference(differences, fact->string, then, now);
    }
    return differences;
}

static ConclusionOutcome outcome_of(const Comparison *original, const Comparison *replayed)
{
    bool equivalent = replayed->verdict == VERDICT_EQUIVALENT,
         differs = verdict_differs(replayed->verdict);
    double effect = log(original->ratio.value);

    if (original->verdict == VERDICT_EQUIVALENT)
        return equivalent ? CONCLUSION_HELD
               : differs  ? CONCLUSION_APPEARED
                          : CONCLUSION_UNCONFIRMED;
    if (!verdict_differs(original->verdict) || !(equivalent || differs))
        return CONCLUSION_UNCONFIRMED;
    if (equivalent)
        return CONCLUSION_VANISHED;
    if ((effect > 0) != (replayed->ratio.value > 1))
        return CONCLUSION_REVERSED;

    /* The end of the new interval that is the farthest from no effect. */
    double most = log(effect > 0 ? replayed->ratio.high : replayed->ratio.low);
    return fabs(most) < fabs(effect) / 2 ? CONCLUSION_WEAKENED : CONCLUSION_HELD;
}

/* A replay on several machines has a factor that the original lacks. */
static char *comparison_key(const Comparison *comparison, const cJSON *shared_factors)
{
    const char *parts[] = {comparison->metric, comparison->factor, comparison->baseline_level,
                           comparison->candidate_level};
    GString *key = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        json_print_text(key, parts[i] ? parts[i] : "");
    JSON_EACH (factor, shared_factors)
        json_print_text(key, json_text_or(comparison->within, factor->valuestring, ""));
    return g_string_free(key, false);
}

static GPtrArray *match_comparisons(const GPtrArray *originals, const GPtrArray *replays)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(cJSON) factors = cJSON_CreateArray();
    GPtrArray *conclusions = g_ptr_array_new();

    LIST_EACH (const Comparison, original, originals)
        JSON_EACH (level, original->within)
            json_push_unique(factors, level->string ? level->string : "");
    LIST_EACH (Comparison, original, originals)
        g_hash_table_insert(by_key, comparison_key(original, factors), original);
    LIST_EACH (const Comparison, replayed, replays) {
        g_autofree char *key = comparison_key(replayed, factors);
        const Comparison *original = g_hash_table_lookup(by_key, key);
        if (!original)
            continue;

        Conclusion *conclusion = list_add(&conclusions, conclusion_new());
        *conclusion =
            (Conclusion){outcome_of(original, replayed), struct_copy(&comparison_type, original),
                         struct_copy(&comparison_type, replayed)};
    }
    return conclusions;
}

/* NULL unless every recording in the table replays the same one. */
static Original *original_of(const Table *table)
{
    const cJSON *first = table_recording(table, 0)->header->replay_of;

    LIST_EACH (const Recording, recording, table->recordings)
        if (!cJSON_IsObject(first) || !json_equal(first, recording->header->replay_of))
            return NULL;
    return original_read(first);
}

static bool outputs_were_checked(const Table *table)
{
    bool any = false;

    LIST_EACH (const TableVariant, variant, table->variants) {
        if (variant_status(variant, NULL) == ROW_UNAVAILABLE)
            continue;
        if (!variant->description->output_as_recorded)
            return false;
        any = true;
    }
    return any;
}

void add_conclusions(Findings *findings, const Table *table)
{
    g_autoptr(Original) original = original_of(table);

    if (!original)
        return;
    findings->differences = differences_from(original, table);
    findings->conclusions = match_comparisons(original->comparisons, findings->comparisons);
    findings->replay_of = replay_of_new();
    *findings->replay_of = (ReplayOf){.experiment = g_steal_pointer(&original->experiment),
                                      .data_uid = g_steal_pointer(&original->data_uid),
                                      .recording = g_steal_pointer(&original->recording),
                                      .started = g_steal_pointer(&original->started),
                                      .metric = g_steal_pointer(&original->metric),
                                      .means = g_steal_pointer(&original->means),
                                      .narrowed = original->narrowed,
                                      .outputs_checked = outputs_were_checked(table),
                                      .findings = (int)list_length(original->comparisons)};
}
