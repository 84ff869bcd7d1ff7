#include "table/stages.h"

#include "base/text.h"
#include "plan/search.h"

static void stage_free(void *stage)
{
    g_ptr_array_unref(((SearchStage *)stage)->variants);
    g_free(stage);
}

GPtrArray *table_stages(const Table *table)
{
    GPtrArray *stages = g_ptr_array_new_with_free_func(stage_free);
    SearchStage *stage = NULL;

    LIST_EACH (TableVariant, variant, table->variants) {
        const Recording *recording = variant->recording;
        StageKind kind = header_stage(recording->header);
        if (kind == STAGE_NONE)
            continue;
        if (!stage || stage->recording != recording) {
            stage = g_new(SearchStage, 1);
            *stage = (SearchStage){kind, recording, g_ptr_array_new()};
            g_ptr_array_add(stages, stage);
        }
        g_ptr_array_add(stage->variants, variant);
    }
    return stages;
}

const Row *stages_fault(const GPtrArray *stages)
{
    const SearchStage *first = stages->len ? stages->pdata[0] : NULL;

    for (guint v = 0; first && first->kind == STAGE_BASELINE && v < first->variants->len; v++) {
        const TableVariant *variant = first->variants->pdata[v];
        for (guint i = 0; i < variant->rows->len; i++) {
            if (variant_row(variant, i)->status != ROW_OK)
                return variant_row(variant, i);
        }
    }
    return NULL;
}

static void add_sizes(TableVariant *variant)
{
    const SearchCandidate *candidate = variant->description->candidate;

    for (guint row = 0; candidate && row < variant->rows->len; row++) {
        if (!isnan(candidate->code_size))
            columns_set(&variant->metrics, "code_size", row, candidate->code_size);
        if (!isnan(candidate->binary_size))
            columns_set(&variant->metrics, "binary_size", row, candidate->binary_size);
    }
}

static void label(TableVariant *variant)
{
    StageKind kind = header_stage(variant->recording->header);

    if (kind != STAGE_NONE)
        json_set_text(variant->factors, json_get(variant->factors, "stage") ? "ckx.stage" : "stage",
                      stage_kind_name(kind));
}

static bool chooses(const Recording *recording)
{
    return header_stage(recording->header) < STAGE_CONFIRM;
}

/* Until there is a confirmation, a baseline with no runs says what is being measured, and where. */
static void add_stand_in(Table *table)
{
    g_autoptr(GPtrArray) stages = table_stages(table->choosing);
    const TableVariant *baseline = table->choosing->variants->pdata[0];
    const Recording *first = baseline->recording;
    RecordingHeader *header = struct_copy(&header_type, first->header);

    plan_forget_questions(header->plan);
    list_add(&header->variants, variant_describe(baseline));

    Recording *recording = table_take_recording(table, first->experiment, header);
    if (stages_fault(stages))
        recording->outcome = struct_copy(&recording_outcome_type, first->outcome);
}

static void set_aside(Table *table)
{
    bool any = false;

    LIST_EACH (const Recording, recording, table->recordings)
        any = any || chooses(recording);
    if (!any)
        return;

    gsize variant_count, recording_count;
    g_autofree void **variants = g_ptr_array_steal(table->variants, &variant_count),
                    **recordings = g_ptr_array_steal(table->recordings, &recording_count);
    table->choosing = table_new();
    for (gsize i = 0; i < variant_count; i++) {
        TableVariant *variant = variants[i];
        g_ptr_array_add((chooses(variant->recording) ? table->choosing : table)->variants, variant);
    }
    for (gsize i = 0; i < recording_count; i++) {
        Recording *recording = recordings[i];
        GPtrArray *home = (chooses(recording) ? table->choosing : table)->recordings;
        recording->index = (int)home->len;
        g_ptr_array_add(home, recording);
    }
    if (!table->recordings->len && table->choosing->variants->len)
        add_stand_in(table);
}

void table_arrange_stages(Table *table, const char *which)
{
    LIST_EACH (TableVariant, variant, table->variants) {
        add_sizes(variant);
        if (text_equal(which, "all"))
            label(variant);
    }
    if (!which)
        set_aside(table);
}
