#include "report/sections/preface.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/names.h"
#include "report/sections/context.h"
#include "report/sections/means.h"

#define LONGEST_PREFACE 400
#define LONGEST_SUBJECT 160
#define SETTINGS_NAMED 2
#define FACTORS_NAMED 3
#define MACHINES_NAMED 2
#define VERSIONS_NAMED 4
#define SHORTEST_NAME 4
#define DATE_LENGTH 10

static const char *factor_in_words(Composer *c, const char *factor)
{
    static const char *const nouns[][2] = {
        {"cmd", "the command"}, {"cmd_key", "the command"},       {"rev", "the revision"},
        {"flags", "the flags"}, {"experiment", "the experiment"}, {"recording", "the recording"}};

    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++) {
        if (text_equal(factor, nouns[i][0]))
            return nouns[i][1];
    }
    return factor_name(c, factor);
}

/* An imported file's name says nothing of what ran, unless it came with a program's. */
static const char *brief_subject(Composer *c, guint settings)
{
    const char *subject = subject_of(c, settings);
    return is_imported(c) && !text_after(subject, "program:")
               ? ""
               : clip_to(c, subject, LONGEST_SUBJECT);
}

static const char *implied_question(Composer *c)
{
    const char *subject = brief_subject(c, 0);
    const char *what = words(
        c, "%s%s", text_equal(c->metric, "execution_time") ? "the time" : name_of(c, c->metric),
        *subject ? words(c, " of “%s”", subject) : "");
    g_autoptr(GPtrArray) factors = g_ptr_array_new();

    LIST_EACH (const char, factor, c->factors)
        if (factors->len <= FACTORS_NAMED)
            gather(c, factors,
                   factors->len < FACTORS_NAMED ? factor_in_words(c, factor) : "other factors");
    if (!factors->len)
        return words(c, "What is %s?", what);
    return words(c, "How does %s depend on %s?", what, join_words(c, factors, ", ", " and "));
}

void compose_preface(Composer *c)
{
    const char *whole = c->findings->description;
    /* Later lines are for whoever runs the plan. */
    const char *description = whole ? words(c, "%.*s", (int)strcspn(whole, "\n"), whole) : NULL;

    add_text(c, BLOCK_PARAGRAPH, "%s",
             text_is_empty(description) ? implied_question(c)
                                        : clip_to(c, description, LONGEST_PREFACE))
        ->preface = true;
}

/* "6 runs of each", "4 to 20 epochs of each" */
static const char *amount_of(Composer *c)
{
    const char *noun = "run";
    int fewest = G_MAXINT, most = 0;

    LIST_EACH (const VariantSummary, variant, c->variants) {
        int count = variant->steps ? variant->steps->count : variant->runs.by_status[ROW_OK];
        noun = variant->steps ? name_of(c, variant->steps->name) : noun;
        fewest = count ? MIN(fewest, count) : fewest;
        most = MAX(most, count);
    }
    return words(c, "%s%d %s%s%s", fewest < most ? words(c, "%d to ", fewest) : "", most, noun,
                 text_plural(most), c->variants->len > 1 ? " a variant" : "");
}

static const char *what_was_measured(Composer *c)
{
    const char *subject = brief_subject(c, SETTINGS_NAMED);
    bool whole = text_equal(c->metric, "execution_time") && c->variants->len;

    LIST_EACH (const VariantSummary, variant, c->variants)
        whole =
            whole &&
            !(fabs(summary_mean(variant, c->metric) - summary_mean(variant, "wall_time")) > 0) &&
            !is_imported(c);
    return words(c, "%s: %s%s, %s.", is_imported(c) ? "Imported" : "Measured",
                 whole ? "the time from start to exit" : metric_label(c, c->metric),
                 *subject ? words(c, " of %s", subject) : "", amount_of(c));
}

static const char *where_and_when(Composer *c)
{
    g_autoptr(GPtrArray) machines = g_ptr_array_new();
    const char *date = NULL;

    LIST_EACH (const RecordingSummary, recording, c->findings->recordings) {
        if (recording->machine && recording->machine->cpu.name && machines->len <= MACHINES_NAMED)
            gather(c, machines, machine_of(c, recording));
        date = recording->imported || !recording->started ? date : recording->started;
    }
    if (machines->len > MACHINES_NAMED)
        machines->pdata[MACHINES_NAMED] = "others";
    if (!machines->len)
        return NULL;
    return words(
        c, "On %s%s.", clip(c, join_words(c, machines, "; ", "; and on ")),
        date ? words(c, ", %s",
                     keep(c, g_utf8_substring(date, 0, MIN(g_utf8_strlen(date, -1), DATE_LENGTH))))
             : "");
}

/* By the command, or by a level, which may leave out a prefix such as "py" or a suffix such as
 * "-base". */
static bool is_named(const Composer *c, const Software *software, const char *subject)
{
    LIST_EACH (const VariantSummary, variant, c->listed) {
        LIST_EACH (const char, factor, c->factors) {
            const char *level = level_of(variant, factor);
            if (text_equal(software->name, level) ||
                (software->role == ROLE_FRAMEWORK && strlen(level) >= SHORTEST_NAME &&
                 (g_str_has_suffix(software->name, level) ||
                  text_after(text_after(software->name, level), "-"))))
                return true;
        }
    }
    return text_equal(text_after(subject, "program:"), software->name) ||
           (software->role <= ROLE_PROGRAM && strstr(subject, software->name));
}

/* The software that the experiment names comes first, and then its BLAS and compiler. */
static const char *versions_of(Composer *c)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new(), versions = g_ptr_array_new();
    const char *subject = subject_of(c, 0);

    for (int pass = 0; pass < 2; pass++) {
        LIST_EACH (const Software, software, c->findings->software) {
            /* Packages of one source, such as a compiler's, share a version. */
            if (!software->name || !software->version || software->origin == ORIGIN_FILE ||
                named->len == VERSIONS_NAMED || list_has_text(versions, software->version) ||
                !(pass ? software->role <= ROLE_COMPILER : is_named(c, software, subject)))
                continue;
            gather(c, versions, software->version);
            gather(c, named,
                   words(c, "%s %s", name_of(c, software->name), name_of(c, software->version)));
        }
    }
    return named->len ? words(c, "With %s.", join_words(c, named, ", ", " and ")) : NULL;
}

void compose_setting(Composer *c)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();

    gather(c, sentences, what_was_measured(c));
    gather(c, sentences, where_and_when(c));
    gather(c, sentences, versions_of(c));
    add_text(c, BLOCK_REMARK, "%s", join_words(c, sentences, " ", " "));
}
