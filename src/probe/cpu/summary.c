#include "probe/cpu/summary.h"

#include <string.h>

#include "base/text.h"
#include "probe/cpu/means.h"
#include "report/grid.h"
#include "report/quantity.h"

#define FUNCTIONS_SHOWN 15

typedef struct {
    char *name;
    double self, total;     /* seconds, without and with what it calls */
    const void *last_stack; /* so that recursion counts once */
} FunctionTime;

typedef struct {
    const char *variant;
    int runs;
    double time;
    GPtrArray *functions;
} VariantFunctions;

static const StructType function_time_type =
    STRUCT_TYPE(FunctionTime, {FIELD(FunctionTime, name)}, {FIELD(FunctionTime, self)},
                {FIELD(FunctionTime, total)});
static const StructType variant_functions_type = STRUCT_TYPE(
    VariantFunctions, {FIELD_BORROWED(VariantFunctions, variant)}, {FIELD(VariantFunctions, runs)},
    {FIELD(VariantFunctions, time)}, {FIELD_LIST(VariantFunctions, functions, function_time_type)});

static int slowest_first(const void *left, const void *right)
{
    const FunctionTime *a = *(FunctionTime *const *)left, *b = *(FunctionTime *const *)right;
    return a->self != b->self ? (a->self < b->self) - (a->self > b->self)
                              : strcmp(a->name, b->name);
}

static VariantFunctions add_up(const MeanProfile *profile)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    VariantFunctions variant = {profile->variant, profile->runs, 0, g_ptr_array_new()};

    for (GTreeNode *node = g_tree_node_first(profile->stacks); node;
         node = g_tree_node_next(node)) {
        g_auto(GStrv) names = g_strsplit(g_tree_node_key(node), ";", -1);
        double seconds = *(double *)g_tree_node_value(node);
        for (char **name = names; *name; name++) {
            FunctionTime *function = g_hash_table_lookup(by_name, *name);
            if (!function) {
                function = list_add(&variant.functions, g_new0(FunctionTime, 1));
                g_hash_table_insert(by_name, function->name = g_strdup(*name), function);
            }
            function->self += name[1] ? 0 : seconds;
            function->total += function->last_stack == node ? 0 : seconds;
            function->last_stack = node;
        }
        variant.time += seconds;
    }
    g_ptr_array_sort(variant.functions, slowest_first);
    return variant;
}

static void print_functions(GString *out, const VariantFunctions *variant)
{
    g_autoptr(Grid) grid = grid_new();
    g_autofree char *time = format_quantity(variant->time, "s");

    print_wrapped(out, output_width(), 0, 2, "%s", variant->variant);
    print_wrapped(out, output_width(), 2, 2, "%s of CPU time was sampled, as the mean of %d run%s.",
                  time, variant->runs, text_plural(variant->runs));
    grid_row(grid);
    grid_right(grid, "own time");
    grid_right(grid, "share");
    grid_right(grid, "with callees");
    grid_left(grid, "function");
    for (guint i = 0; i < MIN(variant->functions->len, FUNCTIONS_SHOWN); i++) {
        const FunctionTime *function = variant->functions->pdata[i];
        if (!function->self)
            break;
        grid_row(grid);
        grid_take_right(grid, format_quantity(function->self, "s"));
        grid_take_right(grid, g_strdup_printf("%.1f%%", 100 * function->self / variant->time));
        grid_take_right(grid, format_quantity(function->total, "s"));
        grid_left(grid, function->name);
    }
    if (variant->time)
        grid_print(grid, out, 2, 2);
}

bool cpu_summarise(const TracedRuns *found, cJSON *variants, GString *text, GError **err)
{
    g_autoptr(GPtrArray) profiles = mean_profiles(found, err);

    LIST_EACH (const MeanProfile, profile, profiles) {
        VariantFunctions variant = add_up(profile);
        print_functions(g_string_append(text, text->len ? "\n" : ""), &variant);
        json_push(variants, struct_json(&variant_functions_type, &variant));
        struct_clear(&variant_functions_type, &variant);
    }
    return profiles != NULL;
}
