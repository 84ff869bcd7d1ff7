#include "report/replay_phrases.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define DIGEST_SHOWN 12
#define DATE_LENGTH 10

static const struct {
    const char *name, *one, *several;
} outcomes[] = {
    {"broken", NULL, NULL},
    {"reversed", "was reversed", "were reversed"},
    {"vanished", "vanished", "vanished"},
    {"appeared", "appeared", "appeared"},
    {"weakened", "weakened", "weakened"},
    {"undecided", NULL, NULL},
    {"untested", NULL, NULL},
    {"held", "held", "held"},
    {"unconfirmed", "is unconfirmed", "are unconfirmed"},
};

GPtrArray *worst_outcomes_first(const cJSON *list)
{
    GPtrArray *sorted = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        JSON_EACH (item, list) {
            if (text_equal(json_text(item, "outcome"), outcomes[i].name))
                g_ptr_array_add(sorted, item);
        }
    }
    return sorted;
}

char *phrase_ratio(const cJSON *comparison)
{
    g_autofree char *ratio = format_ratio(json_number(comparison, "ratio"));
    g_autofree char *low = format_ratio(json_number(comparison, "low")),
                    *high = format_ratio(json_number(comparison, "high"));

    if (isnan(json_number(comparison, "ratio")))
        return g_strdup("no ratio");
    return isnan(json_number(comparison, "low"))
               ? g_steal_pointer(&ratio)
               : g_strdup_printf("%s (%s to %s)", ratio, low, high);
}

char *phrase_claim(const cJSON *claim)
{
    GString *text = g_string_new(json_text(claim, "outcome"));
    double least = json_number(claim, "min"), most = json_number(claim, "max");
    g_autofree char *ratio = phrase_ratio(claim);

    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append(text, ": ");
    if (json_text(claim, "says"))
        g_string_append_printf(text, "“%s” ", json_text(claim, "says"));
    g_string_append_printf(text, "%s ratio of %s", json_text(claim, "says") ? "The" : "the",
                           json_text(claim, "metric"));
    if (json_text(claim, "candidate"))
        g_string_append_printf(text, ", [%s] over [%s],", json_text(claim, "candidate"),
                               json_text(claim, "baseline"));
    if (isnan(least) || isnan(most))
        g_string_append_printf(text, " should be %s %g", isnan(least) ? "under" : "over",
                               isnan(least) ? most : least);
    else
        g_string_append_printf(text, " should be between %g and %g", least, most);
    if (!isnan(json_number(claim, "ratio")))
        g_string_append_printf(text, " and is %s", ratio);
    if (json_text(claim, "reason"))
        g_string_append_printf(text, "; %s", json_text(claim, "reason"));
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *phrase_conclusions(const cJSON *findings)
{
    const cJSON *conclusions = json_get(findings, "conclusions");
    int total = json_length(conclusions), left = total;
    GString *text = g_string_new(NULL);

    if (!total)
        return g_string_free(g_string_append(text, "No comparison was repeated."), false);
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        int count = 0;
        JSON_EACH (conclusion, conclusions)
            count += text_equal(json_text(conclusion, "outcome"), outcomes[i].name);
        if (count == total && total == 1)
            g_string_printf(text,
                            text_equal(outcomes[i].name, "appeared") ? "A difference %s"
                                                                     : "The finding %s",
                            outcomes[i].one);
        else if (count == total)
            g_string_printf(text, "All %d findings %s", total, outcomes[i].several);
        else if (count && left == total)
            g_string_printf(text, "Of %d findings, ", total);
        else if (count)
            g_string_append(text, count == left ? " and " : ", ");
        if (count && count < total)
            g_string_append_printf(text, "%d %s", count,
                                   count == 1 ? outcomes[i].one : outcomes[i].several);
        left -= count;
    }
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *phrase_original(const cJSON *findings)
{
    const cJSON *link = json_get(findings, "replay_of");
    const char *started = json_text_or(link, "started", "");
    g_autofree char *date =
        g_utf8_substring(started, 0, MIN(g_utf8_strlen(started, -1), DATE_LENGTH));

    return g_strdup_printf("Replay of %s%s%s.", json_text_or(link, "experiment", "an experiment"),
                           *date ? ", recorded on " : "", date);
}

char *phrase_finding(const cJSON *findings, const cJSON *comparison)
{
    const char *factor = json_text(comparison, "factor");
    bool bare = g_strv_contains(WORDS("cmd", "cmd_key", "point"), factor);
    GString *text = g_string_new(NULL);

    if (json_length(json_get(findings, "compared_metrics")) > 1)
        g_string_printf(text, "%s: ", json_text(comparison, "metric"));
    g_string_append_printf(text, "%s%s%s over %s", bare ? "" : factor_label(factor),
                           bare ? "" : "=", level_label(json_text(comparison, "candidate_level")),
                           level_label(json_text(comparison, "baseline_level")));
    JSON_EACH (other, json_get(comparison, "within"))
        g_string_append_printf(text, ", %s=%s", factor_label(other->string),
                               level_label(other->valuestring));
    return g_string_free(text, false);
}

char *phrase_fact(const cJSON *difference, const char *side)
{
    const char *value = json_text_or(difference, side, "none");

    if (is_sha256(value))
        return g_strdup_printf("%.*s…", DIGEST_SHOWN, value);
    return g_strdup(level_label(value));
}
