#include "probe/cpu/profiler/ranges.h"

#include <stdbool.h>
#include <string.h>

GArray *ranges_new(void)
{
    return g_array_new(false, false, sizeof(AddressRange));
}

static int compare_ranges(const void *left, const void *right)
{
    const AddressRange *a = left, *b = right;

    if (a->start != b->start || !a->name)
        return (a->start > b->start) - (a->start < b->start);

    int plainer = (int)strspn(b->name, "_") - (int)strspn(a->name, "_"),
        shorter = (int)strlen(b->name) - (int)strlen(a->name);
    return plainer ? plainer : shorter ? shorter : strcmp(b->name, a->name);
}

void ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
}

AddressRange *ranges_find(const GArray *ranges, uint64_t address)
{
    guint low = 0, high = ranges->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, AddressRange, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }

    AddressRange *range = low ? &g_array_index(ranges, AddressRange, low - 1) : NULL;
    return range && address < range->end ? range : NULL;
}
