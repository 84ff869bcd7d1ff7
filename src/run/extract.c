#include "run/extract.h"

#include <math.h>
#include <string.h>

#include "analysis/question.h"
#include "base/fs.h"
#include "base/notice.h"
#include "base/text.h"
#include "import/printed.h"

#define MAX_MATCHES 1000000

struct Extractor {
    const char *metric, *source;
    GRegex *pattern;
    char *fences;   /* the separators that the pattern spells out beside its number */
    Printed wanted; /* the unit that the metric was given, or has by its name */
    bool matches_colours, warned;
};

/* In `(\d+),(\d+)`, the comma parts two numbers. */
static char *fences_of(const char *pattern)
{
    g_autoptr(GRegex) groups =
        g_regex_new("\\(\\?<[=!]|\\((?!\\?)(?:\\\\.|[^)])*\\)|\\[(?:\\\\.|[^]])*]|\\{[0-9,]*}",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(groups, pattern, -1, 0, "\n", 0, NULL);
    GString *fences = g_string_new(NULL);

    g_autoptr(GRegex) beside =
        g_regex_new("(?:\\\\\\.|[,:_'-])(?=\\n)|(?<=\\n)(?:\\\\\\.|[,:_'])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(beside, rest, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        g_string_append_c(fences, found[strlen(found) - 1]);
    }
    return g_string_free(fences, false);
}

/* Where the contents of the first capturing group begin and end. */
static bool find_group(const char *pattern, size_t *start, size_t *end)
{
    g_autoptr(GRegex) pieces =
        g_regex_new("\\\\.|\\[\\^?]?(?:\\[:\\w+:]|\\\\.|[^]])*]|(\\((?:\\?P?<\\w+>|(?![?*])))|[()]",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int depth = 0, from, to;

    for (g_regex_match(pieces, pattern, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &from, &to);
        if (!depth && g_match_info_get_match_count(match) > 1) {
            *start = (size_t)to;
            depth = 1;
        } else if (depth && !(depth += (pattern[from] == '(') - (pattern[from] == ')'))) {
            *end = (size_t)from;
            return true;
        }
    }
    return false;
}

/*
 * A pattern for digits passes over nan and negative numbers, and an earlier match would then be
 * taken for the last. So its group is made to take those too.
 */
static GRegex *compile(const char *pattern)
{
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE;
    size_t start = 0, end = 0;
    g_autofree char *wider =
        find_group(pattern, &start, &end)
            ? g_strdup_printf(
                  "%.*s(?<![\\w-])[-+]?(?i:nan|inf(?:inity)?)\\b|(?:(?<![\\w-])-)?(?:%.*s)%s",
                  (int)start, pattern, (int)(end - start), pattern + start, pattern + end)
            : NULL;
    GRegex *regex = wider ? g_regex_new(wider, flags, 0, NULL) : NULL;

    return regex ? regex : g_regex_new(pattern, flags, 0, NULL);
}

static void extractor_free(Extractor *extractor)
{
    g_regex_unref(extractor->pattern);
    g_free(extractor->fences);
    g_free(extractor);
}

GPtrArray *extractors_new(const Plan *plan)
{
    GPtrArray *extractors = g_ptr_array_new_with_free_func((GDestroyNotify)extractor_free);

    JSON_EACH (asked, plan->extract) {
        const char *pattern = asked->valuestring;
        Extractor *extractor = list_add(&extractors, g_new(Extractor, 1));
        *extractor = (Extractor){asked->string, pattern, compile(pattern), fences_of(pattern),
                                 .matches_colours = g_regex_match_simple("\\\\(e|x1[bB]|033)|\033",
                                                                         pattern, G_REGEX_RAW, 0)};
        printed_unit(planned_unit(plan, asked->string), &extractor->wanted);
    }
    return extractors;
}

/* Whether the pattern has this unit straight after a bracket, and so can match no other. */
static bool spells_unit(const Extractor *extractor, const char *unit)
{
    g_autofree char *escaped = g_regex_escape_string(unit, -1),
                    *after = g_strdup_printf("\\)(?: |\\\\s)?[*+?]?%s(?![A-Za-z|?])", escaped);
    return g_regex_match_simple(after, extractor->source, G_REGEX_RAW, 0);
}

/* The B of B/op, if the metric is in bytes; the MB after "Transfer/sec:", if it is in B/s. */
static bool is_of_kind(const char *unit, const char *wanted)
{
    const char *more = text_after(unit, wanted);

    return (more && (!*more || (*more == '/' && !text_equal(more, "/s")))) ||
           (text_equal(wanted, "B/s") && text_equal(unit, "B"));
}

/* Into the metric's own unit if it has one, else into one that has no prefix. */
static bool convert(const Extractor *extractor, Printed *number, GError **err)
{
    const char *const *kinds = WORDS("s", "B", "B/s", "Hz");
    const Printed *wanted = &extractor->wanted;

    if (!*wanted->unit && *number->spelling && spells_unit(extractor, number->spelling)) {
        g_strlcpy(number->unit, number->spelling, sizeof number->unit);
        return true;
    }
    number->value *= number->scale;
    if (*wanted->unit && is_of_kind(number->unit, wanted->unit)) {
        number->value /= wanted->scale;
        *number->unit = '\0';
    } else if (g_strv_contains(kinds, wanted->unit) && g_strv_contains(kinds, number->unit)) {
        return fail(err, "found a number in %s, where %s is in %s; --unit gives it another",
                    number->spelling, extractor->metric, wanted->spelling);
    } else if (*wanted->unit && !strchr(number->unit, '/')) {
        *number->unit = '\0'; /* a label, as in GNU time's 0.50user */
    }
    return true;
}

typedef struct {
    GArray *values;
    Printed last;
    bool converted; /* the last is not the figure that was printed */
} Matches;

/* Colours would pass for digits and units, and a progress bar ends its lines with a bare CR. */
static void make_plain(GString *text, bool keeps_colours)
{
    gsize kept = 0;

    for (gsize i = 0; i < text->len; i++) {
        char c = text->str[i];
        if (c == '\033' && text->str[i + 1] == '[' && !keeps_colours)
            i += 2 + strspn(text->str + i + 2, "0123456789;?");
        else
            text->str[kept++] = (char)(c == '\r' || !c ? '\n' : c);
    }
    g_string_truncate(text, kept);
}

static bool find_all(const Extractor *extractor, const char *path, Matches *found, GError **err)
{
    g_autoptr(GString) text = fs_read_tail(path, MAX_OUTPUT_BYTES);
    g_autoptr(GMatchInfo) match = NULL;

    make_plain(text, extractor->matches_colours);
    g_regex_match_full(extractor->pattern, text->str, (gssize)text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int from = -1, to = -1;
        g_match_info_fetch_pos(match, 1, &from, &to);
        if (found->values->len == MAX_MATCHES)
            return fail(err, "matched more than the limit of %d times", MAX_MATCHES);
        if (from < 0)
            return fail(err, "matched \"\", which is not a number");
        if (!printed_read(text->str, from, to, extractor->fences, &found->last, err))
            return false;

        double printed = found->last.value;
        if (*found->last.spelling && !convert(extractor, &found->last, err))
            return false;
        found->converted = fabs(found->last.value - printed) > 1e-9 * fabs(printed);
        g_array_append_val(found->values, found->last.value);
    }
    return true;
}

bool extractor_run(Extractor *extractor, const Workload *workload, Run *run, GError **err)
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
        json_set(json_object_at(&run->series), metric,
                 cJSON_CreateDoubleArray((double *)(void *)values->data, (int)values->len));
    if (!values->len)
        return true;
    if (!isfinite(found.last.value))
        return fail(err, "the last %s that it printed is not a finite number", metric);
    json_set_number(run->metrics, metric, found.last.value);
    if (found.converted)
        list_add(&run->converted, g_strdup(metric));
    if (*found.last.unit || !*extractor->wanted.unit)
        json_set_text(json_object_at(&run->units), metric, found.last.unit);
    return true;
}
