#include "report/terminal_trends.h"

#include "base/text.h"
#include "report/grid.h"
#include "report/phrases.h"
#include "report/quantity.h"
#include "report/terminal.h"
#include "report/terminal_page.h"

typedef struct {
    const char *key, *title;
    const char *const *headings;
    void (*add_cells)(Grid *grid, const cJSON *result, const char *unit);
} TrendKind;

static void add_estimate(Grid *grid, const cJSON *estimate, const char *unit)
{
    grid_take_right(grid, format_quantity(json_number(estimate, "value"), unit));
    grid_take_right(
        grid, format_range(json_number(estimate, "low"), json_number(estimate, "high"), unit));
}

static void add_fit(Grid *grid, const cJSON *fit, const char *unit)
{
    add_estimate(grid, json_get(fit, "slope"), unit);
    grid_take_right(grid, format_quantity(json_number(json_get(fit, "intercept"), "value"), unit));
    grid_right(grid, json_text(fit, "trend"));
}

static void add_exponent(Grid *grid, const cJSON *step, G_GNUC_UNUSED const char *unit)
{
    grid_take_right(grid, g_strdup_printf("%.10g to %.10g", json_number(step, "from"),
                                          json_number(step, "to")));
    add_estimate(grid, json_get(step, "exponent"), "");
}

/* Returns the first result that belongs to another table. */
static const cJSON *print_table(const Page *page, const TrendKind *kind, const cJSON *first)
{
    const char *metric = json_text(first, "metric");
    const cJSON *result = first;
    g_autoptr(Grid) grid = grid_new();

    JSON_EACH (other, json_get(first, "within"))
        grid_left(grid, factor_label(other->string));
    for (const char *const *heading = kind->headings; *heading; heading++)
        grid_right(grid, *heading);
    for (; result && trends_share_table(first, result); result = result->next) {
        grid_row(grid);
        JSON_EACH (other, json_get(result, "within"))
            grid_left(grid, page_level(page, other->valuestring));
        kind->add_cells(grid, result, findings_unit(page->findings, metric));
    }
    g_string_append_c(page->out, '\n');
    print_wrapped(page->out, page->options.width, 0, 2, "%s against %s, %s:", metric,
                  factor_label(json_text(first, "factor")), kind->title);
    grid_print(grid, page->out, 2, 2);
    return result;
}

void print_trends(const Page *page)
{
    const TrendKind kinds[] = {
        {"fits", "as a line", WORDS("slope", "95% interval", "at zero", "trend"), add_fit},
        {"exponents", "as a power between neighbours", WORDS("from", "exponent", "95% interval"),
         add_exponent},
    };

    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        const cJSON *result = json_first(json_get(page->findings, kinds[k].key));
        /* One that has bounds speaks through a warning, if it has anything to say. */
        while (result)
            result = json_get(result, "as_expected") && !page->options.all_metrics
                         ? result->next
                         : print_table(page, &kinds[k], result);
    }
}
