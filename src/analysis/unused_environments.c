#include "analysis/unused_environments.h"

#include "analysis/values.h"

static bool goes_round(const TableVariant *variant)
{
    const Usage *usage = variant->description->usage;
    const char *specs = json_text(variant->choices, "conda");
    bool used = false, own_compiler = false, other_compiler = false;

    if (!specs || !usage || usage->unseen || variant_status(variant, NULL) != ROW_OK ||
        !list_find(variant->description->dependencies, "conda"))
        return false;
    LIST_EACH (const Software, software, usage->software) {
        bool own = software->origin == ORIGIN_CONDA, compiles = software->role == ROLE_COMPILER;
        used = used || own;
        own_compiler = own_compiler || (compiles && own);
        other_compiler = other_compiler || (compiles && !own);
    }
    return !used || (other_compiler && !own_compiler &&
                     g_regex_match_simple("\\b(gcc|gxx|gfortran|clang)", specs, G_REGEX_RAW, 0));
}

void warn_of_unused_environments(Findings *findings, const Table *table)
{
    Warning *warning = NULL;

    LIST_EACH (const TableVariant, variant, table->variants) {
        if (!goes_round(variant))
            continue;
        if (!warning)
            warning = findings_warn(
                findings, "unused_environment",
                g_strdup_printf("%s ran this machine's programs, and not its conda environment's.",
                                variant->name),
                "Add the package that has the program, such as gxx for g++, and call the program "
                "by its bare name.");
        list_add(&warning->variants, g_strdup(variant->name));
    }
}
