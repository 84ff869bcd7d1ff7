/* Stretches of addresses that do not overlap, such as a file's functions. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct {
    uint64_t start, end;
    const char *name; /* of a symbol */
    Dwarf_Die entry;  /* or of debugging information */
} AddressRange;

GArray *ranges_new(void);
/* Of two that start together, the one with the plainer name is found. */
void ranges_sort(GArray *ranges);
/* NULL if none has the address. */
AddressRange *ranges_find(const GArray *ranges, uint64_t address);
