#include "base/names.h"

#include "base/arena.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    int index;
} Entry;

static int compare(const void *a, const void *b)
{
    return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

void names_add(Names *names, const char *name, int index)
{
    Entry *entry = checked_calloc(1, sizeof *entry);
    *entry = (Entry){name, index};
    if (!tsearch(entry, &names->root, compare))
        out_of_memory();
}

int names_find(const Names *names, const char *name)
{
    Entry *const *found = tfind(&(Entry){.name = name}, &names->root, compare);
    return found ? (*found)->index : -1;
}

void names_clear(Names *names)
{
    tdestroy(names->root, free);
    names->root = NULL;
}
