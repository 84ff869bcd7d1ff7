#include "report/sections/method.h"

#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/verdicts.h"

#define MOST_NAMED 3
#define LONGEST_REASON 400

void add_layouts(Composer *c, const GPtrArray *comparisons, bool in_sentence)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *reason = NULL;
    guint fixed = 0;
    int layouts = 0;
    double effect = NAN;

    LIST_EACH (const Comparison, comparison, comparisons) {
        reason = reason ? reason : comparison->only_these_binaries;
        if (comparison->only_these_binaries && fixed++ < MOST_NAMED)
            gather(c, names, candidate_phrase(c, comparison));
        layouts = MAX(layouts, comparison->layouts);
        effect = fmax(effect, comparison->layout_effect);
    }
    if (layouts && !in_sentence)
        set_indent(
            add_text(c, BLOCK_PARAGRAPH, "Measured %s.", layouts_covered(c, layouts, effect)), 2,
            4);
    if (!reason)
        return;

    const char *which = fixed == comparisons->len
                            ? "This"
                            : words(c, "For %s%s, this", join_words(c, names, "; ", "; "),
                                    fixed > MOST_NAMED ? " and more" : "");
    set_indent(add_text(c, BLOCK_CAUTION,
                        "%s is about these very binaries, and another link of the same code may be "
                        "faster or slower: %s.",
                        which, clip_to(c, reason, LONGEST_REASON)),
               2, 4);
}

void add_duets(Composer *c, const GPtrArray *comparisons)
{
    const DuetResult *first = NULL;
    const char *command = NULL;

    LIST_EACH (const Comparison, comparison, comparisons) {
        first = first ? first : comparison->duet;
        command = command ? command : comparison->duet_command;
    }
    if (first)
        set_indent(add_text(c, BLOCK_PARAGRAPH,
                            "Times are CPU times, from %d duet%s and %d serial round%s.",
                            first->duet_rounds, text_plural(first->duet_rounds),
                            first->serial_rounds, text_plural(first->serial_rounds)),
                   2, 4);
    LIST_EACH (const Comparison, comparison, comparisons) {
        if (comparison->duet && fabs(log(comparison->duet->unseen)) > UNSEEN_NOTED)
            set_indent(add_text(c, BLOCK_PARAGRAPH,
                                "For %s the interval also allows for %+.0f%% from waits or "
                                "threads, which CPU time does not show.",
                                candidate_phrase(c, comparison),
                                (comparison->duet->unseen - 1) * 100),
                       2, 4);
        if (comparison->duet && comparison->duet->serial_decided)
            set_indent(
                add_text(c, BLOCK_PARAGRAPH,
                         "For %s the serial rounds decide, since the duets disagree with them "
                         "(%s×): the two disturb each other. Measure them without --duet.",
                         candidate_phrase(c, comparison),
                         keep(c, format_ratio(comparison->duet->duet_ratio))),
                2, 4);
    }
    if (!command)
        return;
    set_indent(
        add_text(c, BLOCK_PARAGRAPH, "Each run keeps one CPU busy, so a duet may settle it:"), 2,
        2);
    set_indent(add_text(c, BLOCK_CODE, "%s", command), 4, 4);
}
