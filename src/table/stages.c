#include "table/stages.h"

#include "base/text.h"
#include "plan/search.h"

static const char *const kind_names[STAGE_NONE] = {"sweep",  "baseline", "sample", "final",
                                                   "ablate", "reduce",   "confirm"};

const char *stage_kind_name(StageKind kind)
{
    return kind_names[kind];
}

StageKind stage_kind_of(const cJSON *header)
{
    const char *name = json_text(json_get(header, "stage"), "kind");
    StageKind kind = name ? STAGE_SWEEP : STAGE_NONE;

    while (kind < STAGE_NONE && !text_equal(name, kind_names[kind]))
        kind++;
    return kind;
}

static void stage_free(void *stage)
{
    g_ptr_array_unref(((SearchStage *)stage)->variants);
    g_free(stage);
}

GPtrArray *table_stages(const Table *table)
{
    GPtrArray *stages = g_ptr_array_new_with_free_func(stage_free);
    SearchStage *stage = NULL;

    for (guint i = 0; i < table->variants->len; i++) {
        TableVariant *variant = table->variants->pdata[i];
        const Recording *recording = variant->recording;
        StageKind kind = stage_kind_of(recording->header);
        if (kind == STAGE_NONE)
            continue;
        if (!stage || stage->recording != recording) {
            stage = g_new(SearchStage, 1);
            *stage = (SearchStage){kind, recording, json_get(recording->header, "stage"),
                                   g_ptr_array_new()};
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
    for (const char *const *key = WORDS("code_size", "binary_size"); *key; key++) {
        const cJSON *size = json_get(variant_candidate(variant), *key);
        for (guint row = 0; size && row < variant->rows->len; row++)
            columns_set(&variant->metrics, *key, row, json_value(size));
    }
}

static void label(TableVariant *variant)
{
    StageKind kind = stage_kind_of(variant->recording->header);

    if (kind != STAGE_NONE)
        json_set_text(variant->factors, json_get(variant->factors, "stage") ? "ckx.stage" : "stage",
                      kind_names[kind]);
}

static bool chooses(const Recording *recording)
{
    return stage_kind_of(recording->header) < STAGE_CONFIRM;
}

/* Until there is a confirmation, a baseline with no runs says what is being measured, and where. */
static void add_stand_in(Table *table)
{
    g_autoptr(GPtrArray) stages = table_stages(table->choosing);
    const TableVariant *baseline = table->choosing->variants->pdata[0];
    const Recording *first = baseline->recording;
    Recording *recording = table_add_recording(table, first->experiment, json_copy(first->header));

    plan_forget_questions(json_get(recording->header, "plan"));
    recording->outcome = stages_fault(stages) ? json_copy(first->outcome) : NULL;
    table_add_variant(table, recording, baseline->details);
}

static void set_aside(Table *table)
{
    bool any = false;

    for (guint i = 0; i < table->recordings->len; i++)
        any = any || chooses(table->recordings->pdata[i]);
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
    for (guint i = 0; i < table->variants->len; i++) {
        add_sizes(table->variants->pdata[i]);
        if (text_equal(which, "all"))
            label(table->variants->pdata[i]);
    }
    if (!which)
        set_aside(table);
}
