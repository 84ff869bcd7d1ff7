#include "run/extract.h"

#include <math.h>
#include <string.h>

#include "analysis/question.h"
#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "record/printed.h"

#define MAX_MATCHES 1000000

struct Extractor {
    const char *metric, *source;
    GRegex *pattern;
    char *fences;   /* the separators that the pattern spells out beside its number */
    Printed wanted; /* the unit that the metric was given, or has by its name */
    bool warned;
};

/* In `(\d+),(\d+)` and `\dm(\d+)`, the comma and the m part two numbers. */
static char *fences_of(const char *pattern)
{
    g_autoptr(GRegex) groups =
        g_regex_new("\\(\\?<[=!]|\\((?!\\?)(?:\\\\.|[^)])*\\)|\\[(?:\\\\.|[^]])*]|\\{[0-9,]*}",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(groups, pattern, -1, 0, "\n", 0, NULL);
    GString *fences = g_string_new(NULL);

    g_autoptr(GRegex) beside =
        g_regex_new("(?:\\\\\\.|[,:_'-]|(?<=[0-9+d\\n])[hm])(?=\\n)|(?<=\\n)(?:\\\\\\.|[,:_'])",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(beside, rest, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        g_string_append_c(fences, found[strlen(found) - 1]);
    }
    return g_string_free(fences, false);
}

Extractor *extractor_new(const Plan *plan, const cJSON *asked)
{
    Extractor *extractor = g_new(Extractor, 1);

    *extractor = (Extractor){
        .metric = asked->string,
        .source = asked->valuestring,
        .pattern = g_regex_new(asked->valuestring, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL),
        .fences = fences_of(asked->valuestring)};
    printed_unit(planned_unit(plan->document, asked->string), &extractor->wanted);
    return extractor;
}

void extractor_free(Extractor *extractor)
{
    g_regex_unref(extractor->pattern);
    g_free(extractor->fences);
    g_free(extractor);
}

/* Whether the pattern has this unit straight after a bracket, and so can match no other. */
static bool spells_unit(const Extractor *extractor, const char *unit)
{
    g_autofree char *escaped = g_regex_escape_string(unit, -1),
                    *after = g_strdup_printf("\\)(?: |\\\\s)?[*+?]?%s(?![A-Za-z|?])", escaped);
    return g_regex_match_simple(after, extractor->source, G_REGEX_RAW, 0);
}

/* Into the metric's own unit if it has one, else into one that has no prefix. */
static bool convert(const Extractor *extractor, Printed *number, GError **err)
{
    const Printed *wanted = &extractor->wanted;
    bool same_kind = text_equal(number->unit, wanted->unit) ||
                     (text_equal(wanted->unit, "/s") && g_str_has_suffix(number->unit, "/s"));

    if (!*number->spelling)
        return true;
    if (!*wanted->unit && spells_unit(extractor, number->spelling)) {
        g_strlcpy(number->unit, number->spelling, sizeof number->unit);
        return true;
    }
    if (*wanted->unit && *number->unit && !same_kind) {
        /* A unit of the user's own says nothing of the word that the program prints. */
        if (g_strv_contains(WORDS("s", "B", "B/s", "/s", "Hz"), wanted->unit))
            return fail(err, "found a number in %s, where %s is in %s; --unit gives it another",
                        number->spelling, extractor->metric, wanted->spelling);
        number->value *= number->scale;
        return true;
    }
    number->value *= number->scale / (*number->unit || !*wanted->unit ? wanted->scale : 1);
    if (*wanted->unit)
        *number->unit = '\0';
    return true;
}

typedef struct {
    GArray *values;
    Printed last;
    int end; /* of the last match */
} Matches;

/* The pattern is run on `searched`, and the numbers are read from the same places in `text`. */
static bool add_matches(const Extractor *extractor, const GString *text, const char *searched,
                        Matches *found, GError **err)
{
    g_autoptr(GMatchInfo) match = NULL;

    g_regex_match_full(extractor->pattern, searched, (gssize)text->len, found->end, 0, &match,
                       NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int from = -1, to = -1;
        g_match_info_fetch_pos(match, 1, &from, &to);
        if (found->values->len == MAX_MATCHES)
            return fail(err, "matched more than the limit of %d times", MAX_MATCHES);
        if (from < 0)
            return fail(err, "matched \"\", which is not a number");
        if (!printed_read(text->str, from, to, extractor->fences, &found->last, err) ||
            !convert(extractor, &found->last, err))
            return false;
        g_array_append_val(found->values, found->last.value);
        g_match_info_fetch_pos(match, 0, NULL, &found->end);
    }
    return true;
}

/*
 * A pattern for digits passes over nan and negative numbers, and an earlier match would then be
 * taken for the last. With zeros in their place it finds them. NULL if there are none.
 */
static char *with_zeros(const GString *text, size_t from)
{
    char *copy = NULL;

    for (size_t i = from; i < text->len; i++) {
        const char *at = text->str + i;
        size_t sign = *at == '-', word;
        if (!strchr("-nNiI", *at) || (i && (g_ascii_isalnum(at[-1]) || strchr("_-", at[-1]))) ||
            !((word = printed_non_finite(at + sign)) || (sign && g_ascii_isdigit(at[1]))))
            continue;
        copy = copy ? copy : g_strndup(text->str, text->len);
        memset(copy + i, '0', sign + word);
        if (word)
            copy[i + sign + 1] = '.'; /* for patterns that insist on a fraction */
    }
    return copy;
}

static bool find_all(const Extractor *extractor, const char *path, Matches *found, GError **err)
{
    g_autoptr(GString) text = fs_read_tail(path, MAX_OUTPUT_BYTES);

    /* A progress bar ends its lines with a bare CR, and some programs with CR LF. */
    for (gsize i = 0; i < text->len; i++) {
        if (text->str[i] == '\r' || !text->str[i])
            text->str[i] = '\n';
    }
    if (!add_matches(extractor, text, text->str, found, err))
        return false;

    g_autofree char *disguised = with_zeros(text, (size_t)found->end);
    return !disguised || add_matches(extractor, text, disguised, found, err);
}

bool extractor_run(Extractor *extractor, const Workload *workload, cJSON *line, GError **err)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    const char *metric = extractor->metric;
    Matches found = {.values = values};

    if (!find_all(extractor, workload->out, &found, err) ||
        (!values->len && !find_all(extractor, workload->err, &found, err)))
        return fail_in(err, "--extract=%s ", metric);
    if (!values->len && text_equal(metric, "execution_time"))
        return fail(err, "--extract=%s matched nothing in the output", metric);
    if (!values->len && !extractor->warned)
        warn("--extract=%s matched nothing in the output of %s", metric, workload->variant->name);
    extractor->warned |= !values->len;
    if (values->len > 1)
        json_set(json_object_in(line, "series"), metric,
                 cJSON_CreateDoubleArray((double *)(void *)values->data, (int)values->len));
    if (!values->len)
        return true;
    if (!isfinite(found.last.value))
        return fail(err, "the last %s that it printed is not a finite number", metric);
    json_set_number(json_get(line, "metrics"), metric, found.last.value);
    if (*found.last.unit || !*extractor->wanted.unit)
        json_set_text(json_object_in(line, "units"), metric, found.last.unit);
    return true;
}
