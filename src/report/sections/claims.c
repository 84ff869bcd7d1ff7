#include "report/sections/claims.h"

#include <math.h>

#include "base/text.h"
#include "report/names.h"
#include "report/quantity.h"
#include "report/sections/verdicts.h"

#define LINES_SHOWN 24

/* The most troubling come first. */
static const ClaimOutcome claim_order[] = {CLAIM_BROKEN, CLAIM_UNDECIDED, CLAIM_UNTESTED,
                                           CLAIM_HELD};

/* The same ratio is elsewhere in the report, with an interval that allows for other comparisons. */
static const char *other_interval(Composer *c, const ClaimResult *claim)
{
    LIST_EACH (const Comparison, one, c->findings->comparisons)
        if (text_equal(one->baseline, claim->baseline) &&
            text_equal(one->candidate, claim->candidate) &&
            text_equal(one->metric, claim->metric) && one->confidence != claim->confidence)
            return words(
                c,
                " This is the %s interval. Its chart below has the %s one, since it allows for "
                "a different number of comparisons.",
                keep(c, format_confidence(claim->confidence)),
                keep(c, format_confidence(one->confidence)));
    return "";
}

/* For a reader who has only the page. */
static const char *gloss_of(Composer *c, const ClaimResult *claim)
{
    if (!c->detail.full || isnan(claim->ratio.low))
        return "";
    return words(
        c, "%s%s",
        claim->outcome == CLAIM_UNDECIDED
            ? " The interval lies on both sides of the bound, so the claim may be true or false."
            : "",
        other_interval(c, claim));
}

/* "Held: the ratio of wall_time, [B] over [A], should be under 0.5 and is 0.13 (0.11 to 0.15)." */
static void add_claim(Composer *c, const ClaimResult *claim)
{
    const char *outcome = claim_outcome_names[claim->outcome];
    const char *bounds = isnan(claim->min) ? words(c, "under %g", claim->max)
                         : isnan(claim->max)
                             ? words(c, "over %g", claim->min)
                             : words(c, "between %g and %g", claim->min, claim->max);

    set_indent(
        add_text(
            c, claim->outcome == CLAIM_HELD ? BLOCK_PARAGRAPH : BLOCK_CAUTION,
            "%c%s: %s ratio of %s%s should be %s%s%s.%s", g_ascii_toupper(*outcome), outcome + 1,
            claim->says ? words(c, "“%s” The", claim->says) : "the", claim->metric,
            claim->candidate ? words(c, ", [%s] over [%s],", claim->candidate, claim->baseline)
                             : "",
            bounds,
            isnan(claim->ratio.value) ? "" : words(c, " and is %s", ratio_text(c, claim->ratio)),
            claim->reason ? words(c, "; %s", claim->reason) : "", gloss_of(c, claim)),
        2, 4);
}

void compose_claims(Composer *c)
{
    guint total = list_length(c->findings->claims), shown = 0;

    if (total)
        add_text(c, BLOCK_HEADING, "The plan's claims:");
    for (size_t i = 0; i < G_N_ELEMENTS(claim_order); i++) {
        LIST_EACH (const ClaimResult, claim, c->findings->claims) {
            if (claim->outcome != claim_order[i] ||
                shown == most_shown(c, LINES_SHOWN, LINES_SHOWN))
                continue;
            add_claim(c, claim);
            shown++;
        }
    }
    note_left_out(c, shown, total);
    if (total && c->detail.full && list_length(c->findings->conclusions))
        add_text(c, BLOCK_REMARK,
                 "A claim sets a bound on a ratio's size. A finding is only about which variant is "
                 "ahead, so it can hold where a claim does not.");
}
