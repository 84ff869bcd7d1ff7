#include "redact/conceal.h"

#include <string.h>

#include "plan/probe.h"
#include "secret/documents.h"

static bool edit_text(char *text, size_t length, void *concealer)
{
    return conceal_in_place(concealer, text, length);
}

GString *conceal_trace(Concealer *concealer, const char *bytes, size_t length)
{
    for (const Probe *const *probe = probes; *probe; probe++) {
        if ((*probe)->edit_texts && (*probe)->is_own_file(bytes, length))
            return (*probe)->edit_texts(bytes, length, edit_text, concealer);
    }
    return conceal_output(concealer, bytes, length);
}

static bool conceal_string(Concealer *concealer, char **text, Manner manner)
{
    GString *changed = conceal(concealer, *text, strlen(*text), manner);

    if (changed) {
        g_free(*text);
        *text = g_string_free(changed, false);
    }
    return changed != NULL;
}

static bool conceal_columns(Concealer *concealer, Columns *columns)
{
    bool changed = false;

    for (guint i = 0; i < columns->names->len; i++) {
        const char *name = columns->names->pdata[i];
        g_autoptr(GString) clean = conceal(concealer, name, strlen(name),
                                           (Manner){.treatment = AS_SETTING, .evident_only = true});
        changed |= clean && columns_rename(columns, i, clean->str);
    }
    return changed;
}

static bool conceal_reasons(Concealer *concealer, Table *table, const TableVariant *variant)
{
    const char *before = NULL, *after = NULL;
    bool changed = false;

    for (guint i = 0; i < variant->rows->len; i++) {
        Row *row = variant_row(variant, i);
        if (row->reason && row->reason != before) {
            g_autoptr(GString) new = conceal(concealer, row->reason, strlen(row->reason),
                                             (Manner){.treatment = AS_MESSAGE});
            before = row->reason;
            after = new ? table_intern(table, new->str) : before;
            changed = changed || new;
        }
        row->reason = row->reason ? after : NULL;
    }
    return changed;
}

/* With its levels and choices put back for the while, so that each is known by its key. */
static bool conceal_settings(Concealer *concealer, TableVariant *variant)
{
    VariantDescription *description = variant->description;

    description->factors = variant->factors;
    description->choices = variant->choices;

    bool changed = conceal_members(concealer, &description_type, description);
    variant->factors = g_steal_pointer(&description->factors);
    variant->choices = g_steal_pointer(&description->choices);
    return changed;
}

bool conceal_table(Concealer *concealer, Table *table)
{
    bool changed = false;

    LIST_EACH (const TableVariant, variant, table->variants)
        concealer_reserve(concealer, variant->choices);
    LIST_EACH (Recording, recording, table->recordings)
        changed |= conceal_members(concealer, &header_type, recording->header);
    LIST_EACH (TableVariant, variant, table->variants)
        changed |= conceal_settings(concealer, variant);
    LIST_EACH (TableVariant, variant, table->variants) {
        changed |= conceal_string(concealer, &variant->name, (Manner){.treatment = AS_SETTING});
        changed |= conceal_columns(concealer, &variant->metrics);
        changed |= conceal_columns(concealer, &variant->parts);
        changed |= conceal_reasons(concealer, table, variant);
    }
    return (table->choosing && conceal_table(concealer, table->choosing)) || changed;
}
