#include "probe/cpu/profiler/process.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

#define LONGEST_MAPS ((size_t)16 << 20)

typedef struct {
    uint64_t start, end, offset;
    const char *path; /* in `paths` */
    Module *module;   /* once a sample has fallen in it */
} Mapping;

static GHashTable *processes;
static GStringChunk *paths;

static void process_free(void *data)
{
    g_array_unref(((Process *)data)->mappings);
    g_free(data);
}

Process *process_of(pid_t pid)
{
    if (!processes) {
        processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
        paths = g_string_chunk_new(4096);
    }

    Process *process = g_hash_table_lookup(processes, GINT_TO_POINTER(pid));
    if (!process) {
        process = g_new(Process, 1);
        *process = (Process){pid, .mappings = g_array_new(false, false, sizeof(Mapping))};
        g_hash_table_insert(processes, GINT_TO_POINTER(pid), process);
    }
    return process;
}

void processes_forget(void)
{
    g_clear_pointer(&processes, g_hash_table_unref);
    g_clear_pointer(&paths, g_string_chunk_free);
}

static bool is_generated(const char *path)
{
    return !*path || text_after(path, "//anon") || text_after(path, "[anon") ||
           text_after(path, "/memfd:") || text_equal(path, "[heap]");
}

void process_map(Process *process, uint64_t start, uint64_t length, uint64_t offset,
                 const char *path)
{
    Mapping mapping = {start, start + length, offset,
                       is_generated(path) ? NULL : g_string_chunk_insert_const(paths, path), NULL};

    /* A JIT makes the same pages executable again and again. */
    for (guint i = process->mappings->len; i-- > 0;) {
        const Mapping *old = &g_array_index(process->mappings, Mapping, i);
        if (old->start >= mapping.start && old->end <= mapping.end)
            g_array_remove_index(process->mappings, i);
    }
    g_array_append_val(process->mappings, mapping);
}

void process_exec(Process *process)
{
    g_array_set_size(process->mappings, 0);
    process->runs_python = false;
}

void process_fork(Process *child, const Process *parent)
{
    process_exec(child);
    g_array_append_vals(child->mappings, parent->mappings->data, parent->mappings->len);
    child->runs_python = parent->runs_python;
    for (guint i = 0; i < child->mappings->len; i++) {
        Mapping *mapping = &g_array_index(child->mappings, Mapping, i);
        mapping->module = mapping->path ? mapping->module : NULL;
    }
}

void process_read_maps(Process *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", (int)process->pid),
                    *text = fs_read(path, LONGEST_MAPS, NULL, NULL);

    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        uint64_t start, end, offset;
        char executable;
        int name = 0;
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*2c%c%*c %" SCNx64 " %*s %*s %n", &start, &end,
                   &executable, &offset, &name) == 4 &&
            name && executable == 'x')
            process_map(process, start, end - start, offset, line + name);
    }
}

Location process_locate(Process *process, uint64_t pc)
{
    for (guint i = process->mappings->len; i-- > 0;) {
        Mapping *mapping = &g_array_index(process->mappings, Mapping, i);
        if (pc < mapping->start || pc >= mapping->end)
            continue;
        if (!mapping->module)
            mapping->module = mapping->path ? module_of_file(mapping->path)
                                            : module_of_generated_code(process->pid);
        process->runs_python |= mapping->module->is_python;
        return (Location){
            mapping->module,
            mapping->path ? module_address(mapping->module, pc - mapping->start + mapping->offset)
                          : pc};
    }
    return (Location){0};
}
