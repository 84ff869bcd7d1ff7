#include "probe/cpu/profiler/module.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "probe/cpu/profiler/names.h"

/* Each holds up to three descriptors. */
#define MOST_KEPT 128

static GHashTable *modules;
static int run;

static void module_free(void *data)
{
    Module *module = data;

    g_clear_pointer(&module->rules, g_hash_table_unref);
    g_clear_pointer(&module->names, g_hash_table_unref);
    g_clear_pointer(&module->symbols, g_array_unref);
    g_clear_pointer(&module->units, g_array_unref);
    g_clear_pointer(&module->functions, g_array_unref);
    g_clear_pointer(&module->generated, g_tree_unref);
    dwfl_end(module->session);
    fd_close(module->fd);
    g_free(module);
}

static Module *find_or_add(const char *key)
{
    if (!modules)
        modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free);

    Module *module = g_hash_table_lookup(modules, key);
    if (!module) {
        g_hash_table_insert(modules, g_strdup(key), module = g_new0(Module, 1));
        module->fd = -1;
    }
    module->last_run = run;
    return module;
}

/* Without its version, so that two releases of a library are matched. */
static const char *label_of(const char *path)
{
    g_autofree char *name = g_strdup(fs_last_part(path));
    char *version = strstr(name, ".so."), *deleted = strstr(name, " (deleted)");

    if (deleted)
        *deleted = '\0';
    if (version)
        version[strlen(".so")] = '\0';

    g_autofree char *label = *name == '[' ? g_strdup(name) : g_strconcat("[", name, "]", NULL);
    return name_intern(label);
}

static void open_elf(Module *module, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};

    module->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (module->fd < 0 || !(module->session = dwfl_begin(&callbacks)))
        return;

    Fd copy = dup(module->fd);
    module->elf = dwfl_report_elf(module->session, path, path, copy, 0, true);
    if (!module->elf)
        fd_close(copy);
    dwfl_report_end(module->session, NULL, NULL);
}

static char *identity_of(const struct stat *status)
{
    return g_strdup_printf("%ju %ju %jd %jd.%ld", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

Module *module_of_file(const char *path)
{
    struct stat status;
    bool present = *path == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    g_autofree char *key = present ? identity_of(&status) : g_strdup(path);
    Module *module = find_or_add(key);
    const char *name = fs_last_part(path);

    if (module->label)
        return module;
    module->label = label_of(path);
    module->is_python = text_after(name, "python3") || text_after(name, "libpython3");
    module->is_ours = text_after(name, "libckx-");
    if (present) {
        module->status = status;
        open_elf(module, path);
    }
    return module;
}

Module *module_of_generated_code(pid_t pid)
{
    g_autofree char *key = g_strdup_printf("process %d", (int)pid);
    Module *module = find_or_add(key);

    module->label = "[JIT]";
    module->generator = pid;
    return module;
}

uint64_t module_address(const Module *module, uint64_t offset)
{
    Dwarf_Addr bias;
    Elf *elf = module->elf ? dwfl_module_getelf(module->elf, &bias) : NULL;
    GElf_Phdr segment;

    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            offset < segment.p_offset + segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr + bias;
    }
    return offset;
}

bool module_is_readable(const Module *module)
{
    struct stat status;

    if (!module->elf || fstat(module->fd, &status) != 0)
        return false;

    g_autofree char *then = identity_of(&module->status), *now = identity_of(&status);
    return text_equal(then, now);
}

static gboolean is_spent(G_GNUC_UNUSED void *key, void *data, void *crowded)
{
    const Module *module = data;
    return module->generator || (*(bool *)crowded && module->last_run < run - 1);
}

void modules_end_run(void)
{
    if (modules)
        g_hash_table_foreach_remove(modules, is_spent,
                                    &(bool){g_hash_table_size(modules) > MOST_KEPT});
    run++;
}

void modules_close(void)
{
    g_clear_pointer(&modules, g_hash_table_unref);
}
