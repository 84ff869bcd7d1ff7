#include "probe/chrome/summary.h"

#include "base/text.h"
#include "probe/chrome/totals.h"
#include "report/grid.h"
#include "report/quantity.h"

#define ROWS_SHOWN 30

typedef struct {
    double count, self_ns, time_ns;
} Figures;

typedef struct {
    Figures sum, mean;
    double longest_ns;
} NameSummary;

static const StructType figures_type = STRUCT_TYPE(
    Figures, {FIELD(Figures, count)}, {FIELD(Figures, self_ns)}, {FIELD(Figures, time_ns)});
static const StructType name_type =
    STRUCT_TYPE(NameSummary, {FIELD_INLINE(NameSummary, sum, figures_type)},
                {FIELD(NameSummary, longest_ns)}, {FIELD_NESTED(NameSummary, mean, figures_type)});

static const struct {
    const char *key, *heading;
} kinds[CHROME_KINDS] = {
    [CHROME_OPERATOR] = {"operators", "operator"},
    [CHROME_GPU_CALL] = {"gpu_calls", "call of the GPU's runtime"},
    [CHROME_KERNEL] = {"kernels", "kernel, on the device"},
    [CHROME_TRANSFER] = {"transfers", "copy or fill, on the device"},
};

static Figures figures_over(const ChromeTotal *total, double runs)
{
    return (Figures){total->count / runs, total->self_ns / runs, total->time_ns / runs};
}

/* The name comes last, since a kernel's is long. */
static void add_row(Grid *grid, const NameSummary *row, const char *name)
{
    grid_row(grid);
    grid_take_right(grid, format_quantity(row->mean.self_ns / 1e9, "s"));
    grid_take_right(grid, format_quantity(row->mean.time_ns / 1e9, "s"));
    grid_take_right(grid, format_quantity(row->longest_ns / 1e9, "s"));
    grid_take_right(grid, format_quantity(row->mean.count, ""));
    grid_take_left(grid, chrome_short_name(name));
}

static void add_kind(cJSON *variant, GString *out, const ChromeTotals *totals, ChromeKind kind,
                     int runs)
{
    cJSON *names = json_object_in(variant, kinds[kind].key);
    g_autoptr(Grid) grid = grid_new();
    int count = 0;

    for (const char *const *heading = WORDS("self", "total", "longest", "count"); *heading;
         heading++)
        grid_right(grid, *heading);
    grid_left(grid, kinds[kind].heading);
    LIST_EACH (const ChromeTotal, total, totals->totals) {
        if (total->kind != kind)
            continue;

        NameSummary row = {figures_over(total, 1), figures_over(total, runs), total->longest_ns};
        json_set_new(names, total->name, struct_json(&name_type, &row));
        if (count++ < ROWS_SHOWN)
            add_row(grid, &row, total->name);
    }
    if (count)
        grid_print(grid, g_string_append_c(out, '\n'), 2, 2);
    if (count > ROWS_SHOWN)
        g_string_append_printf(out, "  and %d more, which --out=json has\n", count - ROWS_SHOWN);
}

static void introduce(GString *out, const cJSON *variant, const ChromeTotals *totals, int runs)
{
    g_autofree char *points = json_join(json_get(variant, "points"), ", "),
                    *doubt = chrome_gaps_describe(totals->gaps);
    int width = output_width();

    print_wrapped(out, width, 0, 2, "%s%s%s%s", json_text_or(variant, "name", ""),
                  *points ? " (point " : "", points, *points ? ")" : "");
    if (!totals->totals->len)
        print_wrapped(out, width, 2, 2, "No event with a duration was recorded.");
    else if (runs == 1)
        print_wrapped(out, width, 2, 2, "Totals of one run.");
    else
        print_wrapped(out, width, 2, 2,
                      "A run's totals, as the mean of %d runs. The longest event is of any run.",
                      runs);
    if (doubt)
        print_wrapped(out, width, 2, 2, "%s", doubt);
}

static bool summarise_variant(const TracedRun *runs, int count, cJSON *variant, GString *text,
                              GError **err)
{
    g_auto(ChromeTotals) totals = chrome_totals_new();
    cJSON *points = json_list_in(variant, "points");

    for (int i = 0; i < count; i++) {
        if (runs[i].path && !chrome_totals_add(&totals, runs[i].path, err))
            return false;
        if (runs[i].point)
            json_push_unique(points, runs[i].point);
    }
    json_set_text(variant, "name", runs->variant);
    json_set_number(variant, "runs", count);
    json_set_number(variant, "unpaired_events", (double)totals.gaps.unpaired);
    json_set_number(variant, "unclosed_files", (double)totals.gaps.unclosed);
    introduce(g_string_append(text, text->len ? "\n" : ""), variant, &totals, count);
    for (ChromeKind kind = 0; kind < CHROME_KINDS; kind++)
        add_kind(variant, text, &totals, kind, count);
    return true;
}

bool chrome_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err)
{
    const TracedRun *runs = &g_array_index(found->runs, TracedRun, 0);

    for (guint first = 0, end; first < found->runs->len; first = end) {
        end = traced_runs_end_of_variant(found, first);
        if (!summarise_variant(runs + first, (int)(end - first), json_push_object(variants), text,
                               err))
            return false;
    }
    return true;
}
