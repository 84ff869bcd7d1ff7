#include "report/phrases.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/quantity.h"
#include "stats/verdict.h"

#define SMALLEST_SHARE_SHOWN 0.05
#define SHORTEST_PREFIX_DROPPED 12
#define MOST_REASONS 6
#define MOST_NAMED 3

const char *findings_unit(const cJSON *findings, const char *metric)
{
    return json_text_or(json_at(findings, "metric_info", metric, NULL), "unit", "");
}

bool findings_higher_is_better(const cJSON *findings, const char *metric)
{
    return json_yes(json_at(findings, "metric_info", metric, NULL), "higher_is_better");
}

bool findings_is_time(const cJSON *findings, const char *metric)
{
    return g_strv_contains(WORDS("s", "ms", "us", "ns"), findings_unit(findings, metric)) &&
           !findings_higher_is_better(findings, metric);
}

bool findings_know_direction(const cJSON *findings, const char *metric)
{
    return cJSON_IsBool(json_at(findings, "metric_info", metric, "higher_is_better", NULL));
}

char *phrase_metric(const cJSON *findings, const char *metric, const char *name)
{
    const char *reading = json_text(json_at(findings, "metric_info", metric, NULL), "reading");
    const cJSON *steps = json_get(json_first(json_get(findings, "variants")), "steps");
    bool at_end = text_equal(reading, "at_end");

    return g_strdup_printf("%s%s%s (%s)", name,
                           at_end    ? " at the end of each run"
                           : reading ? " per "
                                     : "",
                           reading && !at_end ? json_text_or(steps, "name", "row") : "",
                           !findings_know_direction(findings, metric)
                               ? "which way is better is not known"
                           : findings_higher_is_better(findings, metric) ? "higher is better"
                                                                         : "lower is better");
}

bool has_too_few_runs(const cJSON *summary, const char *unit)
{
    return json_number(summary, "low") < 0 && *unit && json_number(summary, "min") >= 0;
}

bool trends_share_table(const cJSON *a, const cJSON *b)
{
    return text_equal(json_text(a, "metric"), json_text(b, "metric")) &&
           text_equal(json_text(a, "factor"), json_text(b, "factor"));
}

size_t findings_shared_prefix(const cJSON *findings, const char *factor)
{
    const cJSON *variants = json_get(findings, "variants");
    const char *first = json_text_or(json_get(json_first(variants), "factors"), factor, "");
    size_t length = strlen(first);
    bool varies = false;

    JSON_EACH (variant, variants) {
        const char *other = json_text_or(json_get(variant, "factors"), factor, "");
        size_t same = 0;
        while (same < length && other[same] == first[same] && other[same + 1])
            same++;
        length = same;
        varies = varies || !text_equal(other, first);
    }
    while (length && !strchr(" /.-_", first[length - 1]))
        length--;
    return varies && length >= SHORTEST_PREFIX_DROPPED ? length : 0;
}

bool comparisons_share(const GPtrArray *comparisons, const char *key)
{
    for (guint i = 1; i < comparisons->len; i++) {
        if (!json_equal(json_get(comparisons->pdata[i], key), json_get(comparisons->pdata[0], key)))
            return false;
    }
    return true;
}

int variants_best_first(const void *left, const void *right)
{
    return json_int(*(cJSON *const *)left, "rank", 0) - json_int(*(cJSON *const *)right, "rank", 0);
}

const char *factor_label(const char *factor)
{
    const char *variable = text_after(factor, "env."), *dependency = text_after(factor, "deps.");
    return variable ? variable : dependency ? dependency : factor;
}

const char *level_label(const char *level)
{
    return text_is_empty(level) ? "(none)" : level;
}

static const char *common_choice(const cJSON *findings, const char *key)
{
    const cJSON *variants = json_get(findings, "variants");
    const char *first = json_text(json_get(json_first(variants), "choices"), key);

    JSON_EACH (variant, variants) {
        if (!text_equal(json_text(json_get(variant, "choices"), key), first))
            return NULL;
    }
    return first;
}

bool findings_are_imported(const cJSON *findings)
{
    return json_get(json_first(json_get(findings, "recordings")), "imported") != NULL;
}

/* Nobody typed the dozens of choices that CK keeps, so only those that say what ran are named. */
static bool is_worth_naming(const cJSON *findings, const char *key)
{
    const cJSON *source =
        json_first(json_get(json_first(json_get(findings, "recordings")), "imported"));

    return !text_equal(json_text(source, "format"), "CK") ||
           g_strv_contains(WORDS("cmd_key", "flags", "dataset_uoa", "compiler_version"), key);
}

char *phrase_subject(const cJSON *findings)
{
    const char *program = common_choice(findings, "program"),
               *command = common_choice(findings, "cmd");
    const cJSON *first = json_first(json_get(findings, "variants"));
    GString *subject = g_string_new(command);

    if (program)
        g_string_append_printf(subject, "program:%s", program);
    JSON_EACH (choice, json_get(first, "choices")) {
        const char *key = choice->string;
        if (!is_worth_naming(findings, key) || !common_choice(findings, key) ||
            g_strv_contains(WORDS("program", "cmd", "build", "prepare"), key) ||
            (text_equal(key, "cmd_key") && text_equal(choice->valuestring, "default")))
            continue;
        g_string_append(subject, subject->len ? ", " : "");
        if (!text_equal(key, "cmd_key"))
            g_string_append_printf(subject, "%s=", factor_label(key));
        g_string_append(subject, choice->valuestring);
    }
    /* A lone variant has no table to show its levels in. */
    JSON_EACH (factor, first && !first->next ? json_get(first, "factors") : NULL) {
        if (!json_get(json_get(first, "choices"), factor->string) ||
            !is_worth_naming(findings, factor->string))
            g_string_append_printf(subject, "%s%s=%s", subject->len ? ", " : "",
                                   factor_label(factor->string), level_label(factor->valuestring));
    }
    return g_string_free(subject, false);
}

const char *phrase_verdict(const cJSON *findings, const cJSON *comparison)
{
    const char *verdict = json_text(comparison, "verdict");

    if (findings_is_time(findings, json_text(comparison, "metric")) &&
        (text_equal(verdict, "better") || text_equal(verdict, "worse")))
        return text_equal(verdict, "better") ? "faster" : "slower";
    return text_equal(verdict, "failed") ? "no ratio" : verdict;
}

char *phrase_comparison(const cJSON *findings, const cJSON *comparison, const char *baseline,
                        const char *candidate)
{
    const char *verdict = json_text(comparison, "verdict"),
               *reason = json_text_or(comparison, "reason", "");
    g_autofree char *ratio = format_ratio(json_number(comparison, "ratio"));
    g_autofree char *low = format_ratio(json_number(comparison, "low")),
                    *high = format_ratio(json_number(comparison, "high"));
    g_autofree char *confidence = format_confidence(json_number(comparison, "confidence"));
    g_autofree char *bounds =
        *reason ? g_strdup(reason) : g_strdup_printf("%s interval %s to %s", confidence, low, high);
    int left_out = json_int(comparison, "runs_left_out", 0);
    g_autofree char *interval =
        left_out ? g_strdup_printf("%s; of the survivors only, with %d run%s left out", bounds,
                                   left_out, text_plural(left_out))
                 : g_strdup(bounds);
    g_autofree char *size = findings_is_time(findings, json_text(comparison, "metric"))
                                ? g_strdup_printf("takes %s× the time (%s)", ratio, interval)
                                : g_strdup_printf("has %s× the %s (%s)", ratio,
                                                  json_text(comparison, "metric"), interval);

    if (isnan(json_number(comparison, "ratio")))
        return g_strdup_printf("No ratio: %s.", reason);
    if (text_equal(verdict, "inconclusive"))
        return g_strdup_printf("Inconclusive: against %s, %s %s.", baseline, candidate, size);
    if (text_equal(verdict, "equivalent"))
        return g_strdup_printf("%s is equivalent to %s, within %g%%: it %s.", candidate, baseline,
                               json_number(findings, "margin"), size);
    return g_strdup_printf("%s is %s than %s: it %s.", candidate,
                           phrase_verdict(findings, comparison), baseline, size);
}

static void add_reasons(cJSON *caveats, const GPtrArray *comparisons)
{
    int more = 0;

    for (guint i = 0; i < comparisons->len; i++) {
        if (!isnan(json_number(comparisons->pdata[i], "ratio")))
            continue;

        g_autofree char *text =
            g_strdup_printf("No ratio: %s.", json_text_or(comparisons->pdata[i], "reason", ""));
        if (json_length(caveats) < MOST_REASONS)
            json_push_unique(caveats, text);
        else
            more += !json_has_text(caveats, text);
    }
    if (more)
        json_push_format(caveats, "%d more have no ratio; --out=json gives each reason.", more);
}

static void add_outputs(cJSON *caveats, const GPtrArray *comparisons, const char *kind,
                        const char *of_all, const char *of_some)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;

    for (guint i = 0; i < comparisons->len; i++) {
        if (text_equal(json_text(comparisons->pdata[i], "outputs"), kind) && count++ < MOST_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? "; " : "",
                                   json_text(comparisons->pdata[i], "candidate"));
    }
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %u more", count - MOST_NAMED);
    if (count == comparisons->len)
        json_push_text(caveats, of_all);
    else if (count)
        json_push_format(caveats, "%s: %s.", of_some, names->str);
}

cJSON *phrase_caveats(const GPtrArray *comparisons, bool with_reasons)
{
    cJSON *caveats = cJSON_CreateArray();
    bool survivors = false;

    if (with_reasons)
        add_reasons(caveats, comparisons);
    for (guint i = 0; i < comparisons->len; i++)
        survivors = survivors || json_get(comparisons->pdata[i], "runs_left_out");
    if (survivors && with_reasons)
        json_push_text(caveats, "Only the survivors are compared: runs that failed or gave no "
                                "value are left out, which may flatter a variant.");
    add_outputs(caveats, comparisons, "differ", "Their outputs differ.",
                "The output differs from the baseline's");
    add_outputs(caveats, comparisons, "vary",
                "The output varies from run to run, so it was not compared.",
                "The output varies from run to run, so it was not compared");
    add_outputs(caveats, comparisons, "agree", "Their outputs were checked, and agree.",
                "The output was checked, and agrees with the baseline's");
    add_outputs(caveats, comparisons, "same_but_for_figures",
                "Their outputs are the same, but for the measured figures and their own paths.",
                "The output is the baseline's, but for the measured figures and its own path");
    add_outputs(caveats, comparisons, "same", "Their outputs are the same.",
                "The output is the same as the baseline's");
    return caveats;
}

char *phrase_more_rounds(const cJSON *comparison)
{
    double more = json_number(comparison, "more_rounds");

    if (isnan(more))
        return NULL;

    /* Two figures are all that the estimate deserves. */
    double step = pow(10, fmax(0, floor(log10(more)) - 1));
    return g_strdup_printf("about %.0f more %s%s would settle it", ceil(more / step) * step,
                           json_yes(comparison, "paired") ? "round" : "run", more == 1 ? "" : "s");
}

char *phrase_parts(const cJSON *comparison, int most)
{
    const char *verdict = json_text(comparison, "verdict");
    g_autoptr(GString) list = g_string_new(NULL);

    if (!verdict_is_difference(verdict))
        return NULL;
    JSON_EACH (part, json_get(comparison, "parts")) {
        double difference = json_number(part, "difference"), share = json_number(part, "share");
        g_autofree char *amount = format_quantity(fabs(difference), "s");
        double largest = json_number(json_first(json_get(comparison, "parts")), "difference");
        if (most-- <= 0 ||
            !(fabs(isnan(share) ? difference / largest : share) >= SMALLEST_SHARE_SHOWN))
            continue;
        g_string_append_printf(list, "%s%s %c%s", list->len ? ", " : "", json_text(part, "name"),
                               difference < 0 ? '-' : '+', amount);
        if (!isnan(share))
            g_string_append_printf(list, " (%.0f%%)", share * 100);
    }
    return list->len ? g_strdup(list->str) : NULL;
}

char *phrase_runs(const cJSON *variant)
{
    static const char *const troubles[][2] = {
        {"failed", "failed"}, {"timeout", "timed out"}, {"wrong_output", "wrong"}};
    const cJSON *runs = json_get(variant, "runs");
    int good = json_int(json_get(variant, "steps"), "count", json_int(runs, "ok", 0));
    GString *text = g_string_new(NULL);

    if (text_equal(json_text(variant, "status"), "unavailable") && !good)
        g_string_append(text, "unavailable");
    else if (good || text_equal(json_text(variant, "status"), "ok"))
        g_string_append_printf(text, "%d %s%s", good,
                               json_text_or(json_get(variant, "steps"), "name", "run"),
                               text_plural(good));
    for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++) {
        if (json_int(runs, troubles[i][0], 0))
            g_string_append_printf(text, "%s%d %s", text->len ? ", " : "",
                                   json_int(runs, troubles[i][0], 0), troubles[i][1]);
    }
    if (good && json_int(runs, "unavailable", 0))
        g_string_append_printf(text, ", %d skipped", json_int(runs, "unavailable", 0));
    return g_string_free(text, false);
}

static char *phrase_passed_gate(const cJSON *findings)
{
    const cJSON *gate = json_get(findings, "gate");
    GString *text = g_string_new("Gate passed: ");
    int count = json_int(gate, "comparisons", 0) / MAX(json_length(json_get(gate, "metrics")), 1);
    bool survivors = false;

    JSON_EACH (metric, json_get(gate, "metrics"))
        g_string_append_printf(text, "%s%s %sat most %g%%",
                               metric == json_first(json_get(gate, "metrics")) ? ""
                               : metric->next                                  ? ", "
                                                                               : " and ",
                               metric->string,
                               metric == json_first(json_get(gate, "metrics")) ? "is " : "",
                               json_value(metric));
    g_string_append(text, " worse than the baseline's");
    if (count > 1)
        g_string_append_printf(text, ", in all %d comparisons", count);
    JSON_EACH (comparison, json_get(findings, "comparisons"))
        survivors = survivors || json_get(comparison, "runs_left_out");
    return g_string_free(g_string_append(text, survivors ? ", among the survivors." : "."), false);
}

char *phrase_gate(const cJSON *findings)
{
    const cJSON *gate = json_get(findings, "gate");
    const char *outcome = json_text(gate, "outcome"), *reason = json_text(gate, "reason");

    if (!gate)
        return NULL;
    if (text_equal(outcome, "passed"))
        return phrase_passed_gate(findings);
    if (text_equal(outcome, "undecided"))
        return g_strdup_printf("Gate undecided: %s. This is not a pass.", reason);
    return g_strdup_printf("Gate %s: %s.",
                           text_equal(outcome, "tripped") ? "tripped" : "not judged", reason);
}

char *phrase_machine(const cJSON *recording)
{
    const cJSON *machine = json_get(recording, "machine"), *cpu = json_get(machine, "cpu");
    g_autofree char *count = json_scalar_text(json_get(cpu, "num_proc"));
    const char *system = json_text(json_get(machine, "os"), "name");
    int allowed = cpu_list_count(json_text(recording, "cpus"));
    g_autofree char *part = allowed && allowed < json_number(cpu, "num_proc")
                                ? g_strdup_printf("%d of ", allowed)
                                : g_strdup("");

    return g_strdup_printf("%s, %s%s CPU%s%s%s", json_text_or(cpu, "name", "unknown CPU"), part,
                           count ? count : "?", text_equal(count, "1") ? "" : "s",
                           system ? ", " : "", system ? system : "");
}

char *phrase_device(const cJSON *device)
{
    const char *type = json_text_or(device, "type", "");

    return g_strdup_printf("OpenCL device %s (%s %s%s)", json_text_or(device, "name", ""),
                           *type == 'a' ? "an" : "a", type,
                           text_equal(type, "CPU") ? ", not a GPU" : "");
}

char *phrase_commit(const cJSON *note)
{
    const char *commit = json_text(note, "commit"), *subject = json_text(note, "subject");

    if (!commit)
        return NULL;
    if (json_yes(note, "dirty"))
        return g_strdup_printf("%.10s with uncommitted changes", commit);
    return g_strdup_printf("%.10s%s%s", commit, subject ? " " : "", subject ? subject : "");
}
