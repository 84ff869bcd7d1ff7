#include "run/expected_output.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/text.h"
#include "record/experiment.h"
#include "run/measure.h"
#include "run/same_output.h"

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
                  const char *entry_dir, Run *run, GError **err)
{
    if (!session->plan->same_output || run->status != ROW_OK)
        return true;

    const char *output = workload->clean_out ? workload->clean_out : workload->out;
    g_autofree char *sum = hash_file(output, NULL);
    const Bundle *bundle = session->options.bundle;
    const ExpectedOutput *rule =
        bundle ? list_find(bundle->expected, workload->variant->name) : NULL;
    bool first = !round.warmup && !round.number;
    const char *expected = rule && (first || rule->every_round) ? rule->sha256 : NULL;
    bool listed = expected && json_get(bundle_group(bundle, BUNDLE_OUTPUTS), expected);
    bool compared = sum && listed;
    g_autofree char *difference = sum && listed && !text_equal(sum, expected)
                                      ? difference_from(session, expected, output, &compared)
                                      : NULL;

    run->stdout_sha256 = g_strdup(sum);
    run->as_recorded = compared && !difference && fs_size(output) > 0;
    if (difference)
        run_set_status(run, ROW_WRONG_OUTPUT, difference);
    return !sum || !first || !entry_dir || keep_output(entry_dir, output, sum, err);
}
