#include "bundle/outputs.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "bundle/bundle.h"
#include "bundle/contents.h"
#include "record/experiment.h"
#include "record/journal.h"
#include "run/measure.h"
#include "run/same_output.h"

#define LINE_KEY "stdout_sha256"

/* Sets *compared unless only the hash was kept, and the tolerance makes that of no use. */
static char *difference_from(const Session *session, const char *expected, const char *path,
                             bool *compared)
{
    g_autofree char *kept = bundle_content(session->options.bundle, expected);
    g_autofree char *actual = kept ? hash_file(kept, NULL) : NULL;
    double tolerance = session->plan->tolerance;

    *compared = text_equal(actual, expected) || tolerance == 0;
    if (!text_equal(actual, expected))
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
                  const char *entry_dir, cJSON *line, GError **err)
{
    if (!session->plan->same_output || row_status_named(json_text(line, "status")) != ROW_OK)
        return true;

    const char *output = workload->clean_out ? workload->clean_out : workload->out;
    g_autofree char *sum = hash_file(output, NULL);
    const Bundle *bundle = session->options.bundle;
    const cJSON *rule =
        bundle ? json_at(bundle->description, "expected", workload->variant->name, NULL) : NULL;
    bool first = !round.warmup && !round.number;
    const char *expected =
        first || json_yes(rule, "every_round") ? json_text(rule, "sha256") : NULL;
    bool listed = expected && json_get(bundle_group(bundle, BUNDLE_OUTPUTS), expected);
    bool compared = sum && listed;
    g_autofree char *difference = sum && listed && !text_equal(sum, expected)
                                      ? difference_from(session, expected, output, &compared)
                                      : NULL;

    json_set_text(line, LINE_KEY, sum);
    if (compared && !difference && fs_size(output) > 0)
        json_set_bool(line, "as_recorded", true);
    if (difference)
        line_set_status(line, ROW_WRONG_OUTPUT, difference);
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

static bool read_line(const cJSON *line, void *all, G_GNUC_UNUSED GError **err)
{
    guint index = (guint)json_int(line, "variant", -1);
    const char *sum = json_text(line, LINE_KEY);

    if (index >= ((GArray *)all)->len)
        return true;

    Outputs *outputs = &g_array_index((GArray *)all, Outputs, index);
    outputs->wrong |= row_status_named(json_text(line, "status")) == ROW_WRONG_OUTPUT;
    if (!sum || !is_sha256(sum))
        return true;
    outputs->seeded |= json_get(line, "seed") != NULL;
    outputs->varies |= outputs->any && !text_equal(outputs->any, sum);
    g_free(outputs->any);
    outputs->any = g_strdup(sum);
    if (!outputs->first && !json_yes(line, "warmup") && !json_int(line, "round", -1))
        outputs->first = g_strdup(sum);
    return true;
}

bool outputs_expect(Bundle *bundle, const char *dir, const cJSON *header, GError **err)
{
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(Outputs));
    guint index = 0;

    g_array_set_clear_func(all, outputs_clear);
    g_array_set_size(all, json_length(json_get(header, "variants")));
    if (!journal_read(dir, read_line, all, err))
        return false;
    JSON_EACH (variant, json_get(header, "variants")) {
        const Outputs *outputs = &g_array_index(all, Outputs, index++);
        /* What varied from round to round, with no seed to explain it, will vary again. */
        if (!outputs->first || outputs->wrong || (outputs->varies && !outputs->seeded))
            continue;

        cJSON *rule = json_set_new(json_object_in(bundle->description, "expected"),
                                   json_text_or(variant, "name", ""), cJSON_CreateObject());
        json_set_text(rule, "sha256", outputs->first);
        json_set_bool(rule, "every_round", !outputs->seeded);
        json_set_text(json_object_in(json_object_in(bundle->description, "files"), BUNDLE_OUTPUTS),
                      outputs->first, outputs->first);
    }
    return true;
}
