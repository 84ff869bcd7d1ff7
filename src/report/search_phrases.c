#include "report/search_phrases.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define LARGEST_EXACT_SIZE 1e7

static bool is_sweep(const cJSON *search)
{
    return text_equal(json_text(search, "kind"), "sweep");
}

static char *phrase_confirmation(const cJSON *findings, const cJSON *comparison)
{
    const cJSON *search = json_get(findings, "search");
    const char *fixed = json_text(json_get(search, "plan"), "flags");
    g_autofree char *baseline = is_sweep(search)       ? g_strdup(json_text(comparison, "baseline"))
                                : text_is_empty(fixed) ? g_strdup("the baseline")
                                                       : g_strconcat(fixed, " alone", NULL);
    g_autofree char *candidate =
        is_sweep(search) ? g_strdup(json_text(comparison, "candidate"))
                         : g_strconcat("adding ", json_text(comparison, "candidate_level"), NULL);
    char *sentence = phrase_comparison(findings, comparison, baseline, candidate);

    /* It follows a colon. */
    if (text_after(sentence, "Inconclusive: "))
        memmove(sentence, text_after(sentence, "Inconclusive: "),
                strlen(text_after(sentence, "Inconclusive: ")) + 1);
    return sentence;
}

static char *phrase_doubt(const cJSON *findings)
{
    const cJSON *search = json_get(findings, "search");
    double resolution = json_number(search, "resolution");

    if (!text_equal(json_text(search, "outcome"), "inconclusive"))
        return g_strdup("");
    if (json_int(search, "measured", 0) < 2 || !(resolution > json_number(findings, "margin")))
        return g_strdup(" More rounds, or a quieter machine, may settle it.");
    return g_strdup_printf(" At this noise, a gain of about %.0f%% or less may have been passed "
                           "over; give more --%srepetitions, or use a quieter machine.",
                           ceil(resolution), is_sweep(search) ? "" : "sample_");
}

char *phrase_search_outcome(const cJSON *findings)
{
    const cJSON *search = json_get(findings, "search"), *all = json_get(search, "confirmations");
    const char *outcome = json_text(search, "outcome");
    int gains = 0;

    if (text_equal(outcome, "unfinished"))
        return g_strdup("No result yet: nothing has been confirmed.");
    if (text_equal(outcome, "bad_baseline"))
        return g_strdup_printf("No search was made, because the baseline went wrong: %s",
                               json_text_or(search, "reason", "no reason was recorded"));
    if (!json_first(all))
        return g_strdup("No gain confirmed: nothing was left to set against the baseline.");
    JSON_EACH (comparison, all)
        gains += text_equal(json_text(comparison, "verdict"), "better");

    g_autofree char *doubt = phrase_doubt(findings);
    if (json_length(all) > 1)
        return g_strdup_printf("A gain is confirmed for %d of the %d winners.%s", gains,
                               json_length(all), doubt);

    g_autofree char *sentence = phrase_confirmation(findings, json_first(all));
    return g_strconcat(gains    ? "Gain confirmed: "
                       : *doubt ? "Could not tell whether there is a gain: "
                                : "No gain confirmed: ",
                       sentence, doubt, NULL);
}

char *phrase_search_effort(const cJSON *search)
{
    const char *stopped_by = json_text(search, "sampling_stopped_by");
    int count = json_length(json_get(search, "samples")), discarded = 0;
    int dimensions = json_int(search, "dimensions", 0);

    JSON_EACH (kind, json_get(search, "discarded"))
        discarded += kind->valueint;
    if (is_sweep(search))
        return g_strdup_printf("Swept %d variant%s: %d measured, %d left out.", count,
                               text_plural(count), json_int(search, "measured", 0), discarded);
    return g_strdup_printf("Drew %d sample%s from %d option%s with seed %d%s: %d measured, %d "
                           "discarded.",
                           count, text_plural(count), dimensions, text_plural(dimensions),
                           json_int(json_get(search, "plan"), "seed", 0),
                           text_equal(stopped_by, "budget")  ? ", until the time was up"
                           : text_equal(stopped_by, "space") ? ", until no new one came"
                                                             : "",
                           json_int(search, "measured", 0), discarded);
}

char *phrase_reduction(const cJSON *search)
{
    int before = json_length(json_get(search, "winner")),
        after = json_length(json_get(search, "flags"));
    g_autofree char *flags = json_join(json_get(search, "flags"), " ");

    if (!after)
        return NULL;
    return after < before
               ? g_strdup_printf("The best sample's %d flags were reduced to: %s", before, flags)
               : g_strdup_printf("The best sample was: %s", flags);
}

const char *phrase_discard(const char *kind)
{
    static const char *const phrases[][2] = {
        {"identical", "had the same code as an earlier build"},
        {"incomplete", "lacked a value or left processes running"},
        {"build_failed", "did not build"},
        {"wrong_output", "gave the wrong output"},
        {"failed", "failed when run"},
        {"timeout", "timed out"}};

    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        if (text_equal(kind, phrases[i][0]))
            return phrases[i][1];
    }
    return "could not run here";
}

char *phrase_cause(const char *reason)
{
    g_auto(GStrv) lines = text_split(reason, "\n");

    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error"))
            return g_strdup(*line);
    }
    return g_strdup(*lines ? *lines : "no reason was recorded");
}

const char *phrase_selection_bias(const cJSON *findings)
{
    return json_get(findings, "search")
               ? "These figures only served to choose. The best of many are partly lucky, so none "
                 "of them is a gain."
               : "The best of many are partly lucky, so measure one again before you count on it.";
}

const char *entrant_label(const cJSON *entrant)
{
    const char *name = json_text_or(entrant, "name", ""), *flags = text_after(name, "flags=");
    return level_label(flags ? flags : name);
}

char *format_front_value(double value, const char *unit)
{
    return text_equal(unit, "B") && value >= 0 && value < LARGEST_EXACT_SIZE
               ? g_strdup_printf("%.0f B", value)
               : format_quantity(value, unit);
}
