#include "report/page/trends.h"

#include "base/text.h"
#include "report/page/draft.h"
#include "report/page/names.h"
#include "report/phrases.h"
#include "report/quantity.h"

#define MOST_TABLES 12

static void add_estimate(Draft *draft, Sheet *sheet, const cJSON *estimate, const char *unit)
{
    double low = json_number(estimate, "low");

    add_quantity_cell(draft, sheet, json_number(estimate, "value"), unit);
    sheet_add_number(
        sheet, name_of(draft, keep(draft, format_range(low, json_number(estimate, "high"), unit))),
        low);
}

static void add_row(Draft *draft, Sheet *sheet, const cJSON *result)
{
    const char *unit = findings_unit(draft->findings, json_text(result, "metric"));

    if (json_first(json_get(result, "within")))
        sheet_add_text(sheet, settings_name(draft, json_get(result, "within"), NULL));
    if (json_get(result, "slope")) {
        add_estimate(draft, sheet, json_get(result, "slope"), unit);
        add_quantity_cell(draft, sheet, json_number(json_get(result, "intercept"), "value"), unit);
        sheet_add_text(sheet, words(draft, "%s", json_text(result, "trend")));
        return;
    }
    sheet_add_number(
        sheet,
        words(draft, "%.10g to %.10g", json_number(result, "from"), json_number(result, "to")),
        json_number(result, "from"));
    add_estimate(draft, sheet, json_get(result, "exponent"), "");
}

/* Returns the first result that belongs to another table. */
static const cJSON *add_table(Draft *draft, const cJSON *first)
{
    bool is_line = json_get(first, "slope"), bounded = json_get(first, "as_expected");
    const cJSON *result = first;
    guint count = 0;

    /* One that has bounds speaks through a warning, if it has anything to say. */
    document_add(draft->document, bounded ? BLOCK_FOLD : BLOCK_HEADING,
                 words(draft, "%s against %s, %s", name_of(draft, json_text(first, "metric")),
                       name_of(draft, factor_label(json_text(first, "factor"))),
                       is_line ? "as a line" : "as a power between neighbours"));

    Sheet *sheet = document_add_sheet(draft->document);
    if (json_first(json_get(first, "within")))
        sheet_add_column(sheet, "with", false);
    for (const char *const *heading = is_line ? WORDS("slope", "95% interval", "at zero", "trend")
                                              : WORDS("from", "exponent", "95% interval");
         *heading; heading++)
        sheet_add_column(sheet, *heading, !text_equal(*heading, "trend"));
    for (; result && trends_share_table(first, result); result = result->next, count++) {
        if (!sheet_is_full(sheet))
            add_row(draft, sheet, result);
    }
    note_rows_left_out(draft, sheet, count);
    if (bounded)
        document_add(draft->document, BLOCK_FOLD_END, NULL);
    return result;
}

void add_trend_tables(Draft *draft)
{
    for (const char *const *key = WORDS("fits", "exponents"); *key; key++) {
        const cJSON *result = json_first(json_get(draft->findings, *key));
        for (int shown = 0; result && shown < MOST_TABLES; shown++)
            result = add_table(draft, result);
    }
}
