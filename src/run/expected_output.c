#include "run/expected_output.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/text.h"
#include "record/journal.h"
#include "record/recording.h"
#include "run/measure.h"
#include "run/same_output.h"

/* Sets *compared unless only the hash was kept, and the tolerance makes that of no use. */
static char *difference_from(const Session *session, const char *expected, const char *path,
                             bool *compared)
{
    g_autofree char *kept = bundle_sound_content(session->options.bundle, expected);
    double tolerance = session->plan->tolerance;

    *compared = kept || tolerance == 0;
    if (!kept)
        return tolerance > 0 ? NULL : g_strdup("the output's SHA-256 is not the recorded one");

    g_autofree char *difference = output_difference(kept, path, (Tolerance){tolerance, false});
    if (!difference)
        return NULL;

    GString *text = g_string_new(difference);
    g_string_replace(text, " where the baseline has ", " where the original run had ", 1);
    return g_string_free(text, false);
}

/* A larger output is known only by its hash. */
static bool keep_output(const char *entry_dir, const char *path, const char *sum, GError **err)
{
    g_autofree char *dir = fs_join(entry_dir, SOURCES_DIR), *kept = fs_join(dir, sum);
    size_t length;
    g_autofree char *text =
        fs_exists(kept) ? NULL : fs_read(path, BUNDLE_MAX_KEPT_BYTES, &length, NULL);

    return !text || (fs_make_dirs(dir, err) && fs_write(kept, text, length, FS_DURABLE, err));
}

bool outputs_note(const Session *session, const Workload *workload, Round round,
                  const char *entry_dir, Run *run, GError **err)
{
    if (!session->plan->same_output || run->status != ROW_OK || run->cases)
        return true;

    const char *output = workload->clean_out ? workload->clean_out : workload->out;
    g_autofree char *sum = hash_file(output, NULL);
    const Bundle *bundle = session->options.bundle;
    const ExpectedOutput *rule =
        bundle ? list_find(bundle->expected, workload->variant->name) : NULL;
    bool first = !round.warmup && !round.number;
    const char *expected = rule && (first || rule->every_round) ? rule->sha256 : NULL;
    bool compared = sum && expected && json_get(bundle_group(bundle, BUNDLE_OUTPUTS), expected);
    g_autofree char *difference = compared && !text_equal(sum, expected)
                                      ? difference_from(session, expected, output, &compared)
                                      : NULL;

    run->stdout_sha256 = g_strdup(sum);
    run->as_recorded = compared && !difference && fs_size(output) > 0;
    if (difference)
        run_set_status(run, ROW_WRONG_OUTPUT, difference);
    return !sum || !first || !entry_dir || keep_output(entry_dir, output, sum, err);
}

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
