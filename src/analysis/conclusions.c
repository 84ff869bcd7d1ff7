#include "analysis/conclusions.h"

#include <math.h>
#include <string.h>

#include "analysis/compare.h"
#include "analysis/differences.h"
#include "analysis/summary.h"
#include "analysis/trends.h"
#include "base/text.h"

#define MOST_VALUES 8
#define MOST_FEATURES_NAMED 12

/* The folder and the way to a library differ in any replay, and the plan's levels in none. */
static void add_facts(cJSON *facts, const TableVariant *variant)
{
    g_autoptr(cJSON) context = variant_context(variant);

    json_remove(context, "directory");
    JSON_EACH (choice, recording_is_imported(variant->recording) ? variant->choices : NULL)
        json_remove(context, choice->string);
    JSON_EACH (fact, context) {
        g_autofree char *text = json_scalar_text(fact);
        const char *slash =
            text && text_after(fact->string, "library ") ? strrchr(text, '/') : NULL;
        cJSON *values =
            text && !text_after(fact->string, "program:") && !text_after(fact->string, "package:")
                ? json_list_in(facts, fact->string)
                : NULL;
        if (values && json_length(values) < MOST_VALUES)
            json_push_unique(values, slash ? slash + 1 : text);
    }
}

/* {key: its values among the variants, as one text} */
static cJSON *facts_of(const Table *table)
{
    g_autoptr(cJSON) lists = cJSON_CreateObject();
    cJSON *facts = cJSON_CreateObject();

    for (guint i = 0; i < table->variants->len; i++)
        add_facts(lists, table->variants->pdata[i]);
    for (guint i = 0; i < table->recordings->len; i++) {
        const cJSON *header = ((Recording *)table->recordings->pdata[i])->header;
        const cJSON *machine = json_get(header, "machine");
        double bytes = json_number(machine, "memory_bytes");
        g_autofree char *memory =
            isnan(bytes) ? NULL : g_strdup_printf("%.1f GiB", bytes / (1 << 30));
        const char *const more[][2] = {
            {"architecture", json_text(json_get(machine, "os"), "abi")},
            {"cpu features", json_text(json_get(machine, "cpu"), "cpu_features")},
            {"memory", memory},
            {"ckx", json_text(header, "ckx_version")},
        };
        for (size_t m = 0; m < G_N_ELEMENTS(more); m++) {
            if (more[m][1])
                json_push_unique(json_list_in(lists, more[m][0]), more[m][1]);
        }
    }
    JSON_EACH (values, lists) {
        g_autofree char *joined = json_join(values, "; ");
        json_set_new(facts, values->string, cJSON_CreateString(joined));
    }
    return facts;
}

cJSON *describe_original(const Table *original, const Question *question)
{
    const Recording *recording = original->recordings->pdata[0];
    const char *metric = json_first(question->metrics)->valuestring;
    cJSON *link = cJSON_CreateObject();

    json_set_text(link, "experiment", recording->experiment);
    json_set_copy(link, "recording", json_get(recording->header, "id"));
    json_set_copy(link, "started", json_get(recording->header, "started"));
    json_set_text(link, "metric", metric);
    for (guint i = 0; i < original->variants->len; i++) {
        const TableVariant *variant = original->variants->pdata[i];
        double mean = variant_mean(variant, metric);
        if (isfinite(mean))
            json_set_new(json_object_in(link, "means"), variant->name, cJSON_CreateNumber(mean));
    }
    json_set(link, "facts", facts_of(original));

    g_autoptr(cJSON) trends = cJSON_CreateObject();
    add_trends(trends, original, question);
    add_comparisons(link, original, question, false);
    json_remove(link, "missing");
    json_remove(link, "gate");
    JSON_EACH (comparison, json_get(link, "comparisons"))
        json_remove(comparison, "differences");
    return link;
}

/* A CPU has a hundred features; only those that the other lacks are of interest. */
static cJSON *words_not_in(const char *text, const char *other)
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
    return count ? cJSON_CreateString(only->str) : cJSON_CreateNull();
}

static cJSON *side_of(const char *key, const char *value, const char *other)
{
    return !value                                     ? cJSON_CreateNull()
           : other && text_equal(key, "cpu features") ? words_not_in(value, other)
                                                      : cJSON_CreateString(value);
}

static void add_difference(cJSON *differences, const char *key, const char *before,
                           const char *after)
{
    if (text_equal(before, after))
        return;

    cJSON *difference = json_push_object(differences);
    json_set_text(difference, "key", key);
    json_set(difference, "original", side_of(key, before, after));
    json_set(difference, "replayed", side_of(key, after, before));
}

static void add_differences(cJSON *findings, const cJSON *link, const Table *table)
{
    g_autoptr(cJSON) now = facts_of(table);
    const cJSON *then = json_get(link, "facts");
    cJSON *differences = json_list_in(findings, "differences");
    /* CK recorded much less, and what it left out is not known to differ. */
    bool by_ck = text_equal(json_text(link, "recording"), "ck");

    JSON_EACH (fact, cJSON_IsObject(then) ? then : NULL)
        add_difference(differences, fact->string, fact->valuestring, json_text(now, fact->string));
    JSON_EACH (fact, by_ck ? NULL : now) {
        if (!json_get(then, fact->string) && !text_equal(fact->string, ALLOWED_CPUS))
            add_difference(differences, fact->string, NULL, fact->valuestring);
    }
}

static const char *outcome_of(const cJSON *original, const cJSON *replayed)
{
    const char *then = json_text(original, "verdict"), *now = json_text(replayed, "verdict");
    bool equivalent = text_equal(now, "equivalent");
    double effect = log(json_number(original, "ratio"));

    if (text_equal(then, "equivalent"))
        return equivalent ? "held" : verdict_is_difference(now) ? "appeared" : "unconfirmed";
    if (!verdict_is_difference(then) || !(equivalent || verdict_is_difference(now)))
        return "unconfirmed";
    if (equivalent)
        return "vanished";
    if ((effect > 0) != (json_number(replayed, "ratio") > 1))
        return "reversed";

    /* The end of the new interval that is the farthest from no effect. */
    double most = log(json_number(replayed, effect > 0 ? "high" : "low"));
    return fabs(most) < fabs(effect) / 2 ? "weakened" : "held";
}

/* A replay on several machines has a factor that the original lacks. */
static char *comparison_key(const cJSON *comparison, const cJSON *shared_factors)
{
    g_autoptr(cJSON) key = cJSON_CreateArray();

    for (const char *const *part = WORDS("metric", "factor", "baseline_level", "candidate_level");
         *part; part++)
        json_push_text(key, json_text_or(comparison, *part, ""));
    JSON_EACH (factor, shared_factors)
        json_push_text(key, json_text_or(json_get(comparison, "within"), factor->valuestring, ""));
    return json_print(key, JSON_COMPACT);
}

static void match_comparisons(cJSON *findings, const cJSON *originals)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(cJSON) factors = cJSON_CreateArray();
    cJSON *conclusions = json_list_in(findings, "conclusions");

    JSON_EACH (original, originals) {
        JSON_EACH (level, json_get(original, "within"))
            json_push_unique(factors, level->string ? level->string : "");
    }
    JSON_EACH (original, originals)
        g_hash_table_insert(by_key, comparison_key(original, factors), original);
    JSON_EACH (replayed, json_get(findings, "comparisons")) {
        g_autofree char *key = comparison_key(replayed, factors);
        const cJSON *original = g_hash_table_lookup(by_key, key);
        if (!original)
            continue;

        cJSON *conclusion = json_push_object(conclusions);
        json_set_text(conclusion, "outcome", outcome_of(original, replayed));
        json_set_copy(conclusion, "original", original);
        json_set_copy(conclusion, "replayed", replayed);
    }
}

/* NULL unless every recording in the table replays the same one. */
static const cJSON *link_of(const Table *table)
{
    const cJSON *link = NULL;

    for (guint i = 0; i < table->recordings->len; i++) {
        const cJSON *own =
            json_get(((Recording *)table->recordings->pdata[i])->header, "replay_of");
        if (!cJSON_IsObject(own) || (link && !json_equal(link, own)))
            return NULL;
        link = own;
    }
    return link;
}

static bool outputs_were_checked(const Table *table)
{
    bool any = false;

    for (guint i = 0; i < table->variants->len; i++) {
        const TableVariant *variant = table_variant(table, i);
        if (variant_status(variant, NULL) == ROW_UNAVAILABLE)
            continue;
        if (!json_yes(variant->details, "output_as_recorded"))
            return false;
        any = true;
    }
    return any;
}

void add_conclusions(cJSON *findings, const Table *table)
{
    const cJSON *link = link_of(table);

    if (!link)
        return;

    cJSON *summary = json_object_in(findings, "replay_of");
    for (const char *const *key =
             WORDS("experiment", "data_uid", "recording", "started", "metric", "means", "narrowed");
         *key; key++)
        json_set_copy(summary, *key, json_get(link, *key));
    json_set_bool(summary, "outputs_checked", outputs_were_checked(table));
    json_set_number(summary, "findings", json_length(json_get(link, "comparisons")));
    add_differences(findings, link, table);
    match_comparisons(findings, json_get(link, "comparisons"));
}

bool replay_judged_nothing(const cJSON *findings)
{
    const cJSON *link = json_get(findings, "replay_of");

    JSON_EACH (conclusion, json_get(findings, "conclusions")) {
        if (!text_equal(json_text(conclusion, "outcome"), "unconfirmed"))
            return false;
    }
    return json_int(link, "findings", 0) || json_yes(link, "narrowed");
}

const cJSON *overturned_conclusion(const cJSON *findings)
{
    JSON_EACH (conclusion, json_get(findings, "conclusions")) {
        if (g_strv_contains(WORDS("reversed", "vanished"), json_text(conclusion, "outcome")))
            return conclusion;
    }
    return NULL;
}
