#include "probe/cpu/profiler/symbols.h"

#include "probe/cpu/profiler/inlines.h"
#include "probe/cpu/profiler/names.h"
#include "probe/cpu/profiler/ranges.h"

/* libdw's own look-up reads the whole table each time, and takes any label before the address. */
static GArray *list_symbols(Dwfl_Module *elf)
{
    GArray *symbols = ranges_new();

    for (int i = 1, count = dwfl_module_getsymtab(elf); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(elf, i, &symbol, &start, NULL, NULL, NULL);
        if (name && *name && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            g_array_append_vals(symbols,
                                &(AddressRange){start, start + symbol.st_size, .name = name}, 1);
    }
    ranges_sort(symbols);
    return symbols;
}

static GPtrArray *look_up(Module *module, uint64_t address)
{
    GPtrArray *names = g_ptr_array_new();
    bool readable = module_is_readable(module);

    if (readable && !module->symbols)
        module->symbols = list_symbols(module->elf);

    const AddressRange *symbol = readable ? ranges_find(module->symbols, address) : NULL;
    g_ptr_array_add(names, (void *)(symbol ? name_of_symbol(symbol->name) : module->label));
    if (symbol)
        add_inlined(names, module, address);
    return names;
}

const GPtrArray *functions_at(Module *module, uint64_t address)
{
    if (!module->names)
        module->names = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);

    GPtrArray *names = g_hash_table_lookup(module->names, ADDRESS_KEY(address));
    if (!names)
        g_hash_table_insert(module->names, ADDRESS_KEY(address), names = look_up(module, address));
    return names;
}
