/* The stacks that --trace=cpu keeps, and the perf maps that runtimes write. */
#include <math.h>
#include <string.h>

#include "analysis/functions.h"
#include "analysis/inlining.h"
#include "base/text.h"
#include "fuzz.h"
#include "probe/cpu/profiler/perf_map.h"
#include "record/profile.h"

#define ROUNDS 2

/* Each round of a side has the same stacks. */
static void add_side(Table *table, int side, const char *text, size_t length)
{
    const Recording *recording = table_recording(table, 0);
    TableVariant *variant = table_take_variant(table, recording, struct_new(&description_type));
    const char *point = side ? "1111111111111111" : "0000000000000000";

    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *path = g_strdup_printf("ckp-%s.traces/%d/" PROFILE_FILE, point, round);
        guint row = variant_add_row(variant, (Row){recording, point, .round = round});
        columns_set(&variant->metrics, "wall_time", row, 1);
        sandbox_write(path, text, length);
    }
}

static double total_time(const Profiles *profiles)
{
    g_autoptr(GPtrArray) owned = stacks_by_owner(profiles);
    double seconds = 0;

    LIST_EACH (const GPtrArray, stacks, owned) {
        g_autofree RunValues *values = time_of_stacks(profiles, stacks);
        seconds += values[0] + values[ROUNDS];
    }
    return seconds;
}

/* A form feed parts the baseline's file from the candidate's. */
void fuzz_profile(const char *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = table_new();
    const char *feed = memchr(data, '\f', size), *second = feed ? feed + 1 : data;

    table_take_recording(table, NULL, header_new())->entry_dir = g_strdup(".");
    add_side(table, BASELINE, data, feed ? (size_t)(feed - data) : size);
    add_side(table, CANDIDATE, second, size - (size_t)(second - data));

    g_auto(SharedRounds) rounds =
        shared_rounds_of(table_variant(table, 0), table_variant(table, 1));
    g_autoptr(Profiles) profiles = profiles_load(&rounds, &error);
    if (!check_outcome(profiles, &error))
        return;

    g_autoptr(ProfileResult) result = profile_result_new();
    double before = total_time(profiles);
    fold_inlined(profiles);
    if (fabs(total_time(profiles) - before) > 1e-9 * before)
        finding("folding inlined functions changed the total time");
    g_ptr_array_unref(compare_functions(profiles, 0.95, result));
}

void fuzz_perfmap(const char *data, size_t size)
{
    Module module = {0};
    FILE *map = size ? fmemopen((void *)data, size, "r") : NULL;

    for (uint64_t address = 0x10; address < 0x100; address += 0x10)
        perf_map_want(&module, address);
    if (map) {
        perf_map_read(&module, map);
        fclose(map);
    }
    if (text_equal(perf_map_name(&module, 0x10), ""))
        finding("an address has an empty name");
    g_tree_unref(module.generated);
}
