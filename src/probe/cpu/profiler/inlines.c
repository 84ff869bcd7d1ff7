#include "probe/cpu/profiler/inlines.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "probe/cpu/profiler/names.h"
#include "probe/cpu/profiler/ranges.h"
#include "record/profile.h"

#define DEEPEST_SCOPE 200

static void add_ranges(GArray *ranges, Dwarf_Die *entry)
{
    AddressRange range = {.entry = *entry};
    Dwarf_Addr base;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &range.start, &range.end)) > 0;) {
        /* The linker gives address 0 to code that it dropped. */
        if (range.start && range.start < range.end)
            g_array_append_val(ranges, range);
    }
}

/* libdw's own look-up needs .debug_aranges, which clang does not write. */
static GArray *list_units(Dwarf *dwarf)
{
    GArray *units = ranges_new();
    Dwarf_Die entry;

    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        add_ranges(units, &entry);
    ranges_sort(units);
    return units;
}

static void list_functions(GArray *functions, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_subprogram)
            add_ranges(functions, &child);
        if (depth < DEEPEST_SCOPE && dwarf_tag(&child) != DW_TAG_inlined_subroutine)
            list_functions(functions, &child, depth + 1);
    }
}

static AddressRange *function_at(Module *module, Dwarf *dwarf, uint64_t address)
{
    if (!module->units) {
        module->units = list_units(dwarf);
        module->functions = ranges_new();
    }

    AddressRange *unit = ranges_find(module->units, address),
                 *function = ranges_find(module->functions, address);
    if (function || !unit || unit->name)
        return function;
    unit->name = "listed";
    list_functions(module->functions, &unit->entry, 0);
    ranges_sort(module->functions);
    return ranges_find(module->functions, address);
}

/* As dwarf_decl_file, which takes DWARF 5's file 0 for none and looks in the wrong unit. */
static const char *file_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;

    return dwarf_formudata(dwarf_attr_integrate(entry, DW_AT_decl_file, &attribute), &number) ==
                       0 &&
                   dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) &&
                   dwarf_getsrcfiles(&unit, &files, NULL) == 0
               ? dwarf_filesrc(files, number, NULL, NULL)
               : NULL;
}

static bool is_of_language(Dwarf_Die *entry)
{
    const char *file = file_of(entry);

    WORDS_EACH (mark,
                WORDS("/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/", "/rustc/")) {
        if (file && strstr(file, mark))
            return true;
    }
    return false;
}

static const char *name_of(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));

    /* GCC gives every lambda this name, so its time stays with the function that it is in. */
    return linked                                           ? linked
           : text_equal(dwarf_diename(entry), "operator()") ? NULL
                                                            : dwarf_diename(entry);
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

void add_inlined(GPtrArray *names, Module *module, uint64_t address)
{
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module->elf, &bias);
    const AddressRange *function = dwarf ? function_at(module, dwarf, address - bias) : NULL;

    if (!function)
        return;
    for (Dwarf_Die scope = function->entry; enter_scope(&scope, address - bias);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine || !name_of(&scope) ||
            is_of_language(&scope))
            continue;

        g_autofree char *name = g_strconcat(name_of_symbol(name_of(&scope)), INLINED_MARK, NULL);
        g_ptr_array_add(names, (void *)name_intern(name));
    }
}
