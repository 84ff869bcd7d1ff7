#include "probe/cpu/profiler/perf_map.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe/cpu/profiler/names.h"

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void perf_map_want(Module *module, uint64_t address)
{
    if (!module->generated)
        module->generated = g_tree_new(compare_addresses);
    g_tree_insert(module->generated, ADDRESS_KEY(address), NULL);
}

/* START SIZE NAME. Code is moved and replaced, so a later line wins. */
static void read_line(GTree *wanted, char *line)
{
    char *size, *name;
    uint64_t start = g_ascii_strtoull(line, &size, 16), length = g_ascii_strtoull(size, &name, 16);
    const char *known = NULL;

    if (size == line || name == size || *name != ' ' || !*g_strstrip(name))
        return;
    for (GTreeNode *node = g_tree_lower_bound(wanted, ADDRESS_KEY(start));
         node && (uintptr_t)g_tree_node_key(node) - start < length; node = g_tree_node_next(node)) {
        known = known ? known : name_of_generated(name);
        g_tree_insert(wanted, g_tree_node_key(node), (void *)known);
    }
}

void perf_map_read(Module *module, FILE *map)
{
    char *line = NULL;
    size_t room = 0;

    while (getline(&line, &room, map) > 0)
        read_line(module->generated, line);
    free(line);
}

void perf_map_load(Module *module, time_t run_began)
{
    g_autofree char *path = g_strdup_printf("/tmp/perf-%d.map", (int)module->generator);
    Fd fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    /* Files are dated by a clock that lags a little. */
    FILE *map = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                        status.st_uid == geteuid() && status.st_mtime >= run_began - 1
                    ? fdopen(fd, "r")
                    : NULL;

    if (!map) {
        fd_close(fd);
        return;
    }
    perf_map_read(module, map);
    fclose(map);
}

const char *perf_map_name(const Module *module, uint64_t address)
{
    return g_tree_lookup(module->generated, ADDRESS_KEY(address));
}
