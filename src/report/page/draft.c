/* Figures in words, for every section. */
#include "report/page/draft.h"

#include <math.h>

#include "base/text.h"
#include "report/page/names.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define FEWEST_FIGURES 3
#define MOST_FIGURES 5

const cJSON *variant_called(const Draft *draft, const char *name)
{
    return name ? g_hash_table_lookup(draft->by_name, name) : NULL;
}

const cJSON *variant_metric(const cJSON *variant, const char *metric)
{
    return json_at(variant, "metrics", metric, NULL);
}

int variant_colour(const Draft *draft, const cJSON *variant)
{
    const char *level = draft->lead ? json_text(json_get(variant, "factors"), draft->lead)
                                    : json_text(variant, "name");
    int colour = 0;

    JSON_EACH (known, draft->colours) {
        if (text_equal(known->valuestring, level))
            return colour;
        colour++;
    }
    return COLOUR_BLUE;
}

bool has_curves(const Draft *draft)
{
    for (guint i = 0; i < draft->variants->len; i++) {
        if (json_get(draft->variants->pdata[i], "curves"))
            return true;
    }
    return false;
}

const char *quantity_of(Draft *draft, double value, const char *metric)
{
    return name_of(draft,
                   keep(draft, format_quantity(value, findings_unit(draft->findings, metric))));
}

const char *interval_of(Draft *draft, const cJSON *summary, const char *metric, int figures)
{
    const char *unit = findings_unit(draft->findings, metric);
    double low = json_number(summary, "low"), high = json_number(summary, "high");

    if (has_too_few_runs(summary, unit))
        return TOO_FEW_RUNS;
    if (!isfinite(low) || !isfinite(high))
        return "-";

    Scale scale = scale_for(fabs(low + high) / 2, unit);
    double from = low / scale.factor, to = high / scale.factor;
    double magnitude = floor(log10(fmax(fabs(from), fabs(to))));
    double wanted = fmin(fmax(magnitude - floor(log10(to - from)) + figures, FEWEST_FIGURES),
                         low == high ? FEWEST_FIGURES : MOST_FIGURES);
    if (!(fabs(magnitude) <= MOST_FIGURES))
        return name_of(draft, keep(draft, format_range(low, high, unit)));

    int decimals = (int)fmax(wanted - 1 - magnitude, 0);
    return words(draft, "%.*f to %.*f%s%s", decimals, from, decimals, to, *scale.unit ? " " : "",
                 name_of(draft, scale.unit));
}

const char *runs_of(Draft *draft, const cJSON *variant)
{
    const char *step = json_text(json_get(variant, "steps"), "name");
    int count = json_int(json_get(variant, "steps"), "count", 0);

    if (step && text_equal(json_text(variant, "status"), "ok"))
        return words(draft, "%d %s%s", count, name_of(draft, step), text_plural(count));
    return keep(draft, phrase_runs(variant));
}

const char *mean_tip(Draft *draft, const cJSON *variant, const char *metric)
{
    const cJSON *summary = variant_metric(variant, metric);

    return words(draft, "%s\nmean %s, %s%s", variant_label(draft, variant),
                 quantity_of(draft, json_number(summary, "mean"), metric), runs_of(draft, variant),
                 isnan(json_number(summary, "low"))
                     ? ""
                     : words(draft, "\n95%% interval %s", interval_of(draft, summary, metric, 2)));
}

void add_quantity_cell(Draft *draft, Sheet *sheet, double value, const char *unit)
{
    sheet_add_number(sheet, name_of(draft, keep(draft, format_quantity(value, unit))), value);
}

void note_rows_left_out(Draft *draft, const Sheet *sheet, guint total)
{
    if (sheet_rows(sheet) < total)
        document_add(draft->document, BLOCK_REMARK,
                     words(draft, "These are the first %u of %u. ckx export gives every run.",
                           sheet_rows(sheet), total));
}
