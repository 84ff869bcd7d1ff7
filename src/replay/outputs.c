#include "replay/outputs.h"

#include "base/hash.h"
#include "base/text.h"
#include "record/journal.h"

typedef struct {
    char *first, *any; /* hashes: of the first counted round, and of the latest run */
    bool varies, seeded, wrong;
} Outputs;

static void outputs_clear(void *data)
{
    g_free(((Outputs *)data)->first);
    g_free(((Outputs *)data)->any);
}

static bool read_run(const Run *run, void *all, G_GNUC_UNUSED GError **err)
{
    guint index = (guint)run->variant;
    const char *sum = run->stdout_sha256;

    if (index >= ((GArray *)all)->len)
        return true;

    Outputs *outputs = &g_array_index((GArray *)all, Outputs, index);
    outputs->wrong |= run->status == ROW_WRONG_OUTPUT;
    if (!sum || !is_sha256(sum))
        return true;
    outputs->seeded |= run->seed != NO_NUMBER;
    outputs->varies |= outputs->any && !text_equal(outputs->any, sum);
    g_free(outputs->any);
    outputs->any = g_strdup(sum);
    if (!outputs->first && !run->warmup && !run->round)
        outputs->first = g_strdup(sum);
    return true;
}

bool outputs_expect(Bundle *bundle, const char *dir, const RecordingHeader *header, GError **err)
{
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(Outputs));
    guint index = 0;

    g_array_set_clear_func(all, outputs_clear);
    g_array_set_size(all, list_length(header->variants));
    if (!journal_each(dir, read_run, all, err))
        return false;
    LIST_EACH (const VariantDescription, variant, header->variants) {
        const Outputs *outputs = &g_array_index(all, Outputs, index++);
        /* What varied from round to round, with no seed to explain it, will vary again. */
        if (!outputs->first || outputs->wrong || (outputs->varies && !outputs->seeded))
            continue;

        ExpectedOutput *expected = list_add(&bundle->expected, expected_output_new());
        *expected = (ExpectedOutput){g_strdup(variant->name ? variant->name : ""),
                                     g_strdup(outputs->first), .every_round = !outputs->seeded};
        json_set_text(bundle_make_group(bundle, BUNDLE_OUTPUTS), outputs->first, outputs->first);
    }
    return true;
}
