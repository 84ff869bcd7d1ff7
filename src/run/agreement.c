#include "run/agreement.h"

#include "analysis/analysis.h"
#include "base/fs.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/text.h"
#include "run/same_output.h"
#include "run/toolchain.h"

/* Fused multiplies and vector code round differently. */
#define TOOLCHAIN_TOLERANCE ((Tolerance){1e-4, true})
/* A longer output that nothing depends on is read twice, and then known by its size. */
#define LONGEST_ALWAYS_READ 65536
#define DIGEST_DIGITS 16
/* In the variant's folder, so that a resumed recording finds it. */
#define DIFFERENCE_FILE "first-difference.json"

typedef struct {
    guint baseline, candidate;
} Pair;

struct Agreement {
    const Session *session;
    const Table *table;
    GArray *pairs;
    Disqualifier *disqualify;
    void *data;
};

static const Workload *workload_at(const Agreement *agreement, guint index)
{
    return agreement->session->workloads->pdata[index];
}

Agreement *agreement_new(const Session *session, const Table *table, const Question *question,
                         Disqualifier *disqualify, void *data)
{
    Agreement *agreement = g_new(Agreement, 1);
    const Plan *plan = session->plan;
    const char *factor = cJSON_GetStringValue(json_first(question->by));
    bool declined = !plan->same_output && json_get(plan->document, "same_output");
    g_autoptr(GPtrArray) groups =
        factor && !declined ? question_groups(question, table, factor) : g_ptr_array_new();

    *agreement =
        (Agreement){session, table, g_array_new(false, false, sizeof(Pair)), disqualify, data};
    for (guint g = 0; g < groups->len; g++) {
        const GPtrArray *members = ((Group *)groups->pdata[g])->members;
        for (guint i = 1; i < members->len; i++) {
            Pair pair = {GPOINTER_TO_UINT(members->pdata[0]), GPOINTER_TO_UINT(members->pdata[i])};
            if (plan->same_output || only_toolchain_differs(workload_at(agreement, pair.baseline),
                                                            workload_at(agreement, pair.candidate)))
                g_array_append_val(agreement->pairs, pair);
        }
    }
    return agreement;
}

void agreement_free(Agreement *agreement)
{
    g_array_unref(agreement->pairs);
    g_free(agreement);
}

bool agreement_has_checks(const Agreement *agreement)
{
    return agreement->pairs->len > 0;
}

void agreement_note_run(const Agreement *agreement, guint variant, cJSON *line)
{
    const TableVariant *results = table_variant(agreement->table, variant);
    const char *known = json_text(results->details, "output"),
               *path = workload_recorded_output(workload_at(agreement, variant));

    if (agreement->table->variants->len < 2 || text_equal(known, OUTPUT_VARIES) ||
        row_status_named(json_text(line, "status")) != ROW_OK)
        return;

    off_t size = fs_size(path);
    g_autofree char *prefix = g_strdup_printf("%lld:", (long long)size);
    if (size > LONGEST_ALWAYS_READ && results->rows->len > 1 && !agreement->pairs->len &&
        text_after(known, prefix))
        return;

    g_autofree char *sum = size > 0 ? hash_file_as(path, G_CHECKSUM_MD5, NULL) : NULL;
    g_autofree char *digest = sum    ? g_strdup_printf("%s%.*s", prefix, DIGEST_DIGITS, sum)
                              : size ? g_strdup(OUTPUT_VARIES)
                                     : g_strdup(OUTPUT_NONE);
    if (!text_equal(digest, known))
        json_set_text(line, "stdout", digest);
}

bool ran_well_in(const TableVariant *results, Round round)
{
    const Row *last = results->rows->len ? variant_row(results, results->rows->len - 1) : NULL;
    return last && last->round == round.number && last->warmup == round.warmup &&
           last->status == ROW_OK;
}

/* The cache may have been emptied between the halves of a resumed round. */
static bool has_output(const Agreement *agreement, guint index, Round round)
{
    return ran_well_in(table_variant(agreement->table, index), round) &&
           fs_exists(workload_at(agreement, index)->out);
}

static const char *digest_of(const Agreement *agreement, guint index)
{
    return json_text(table_variant(agreement->table, index)->details, "output");
}

static bool check_as_asked(const Agreement *agreement, Pair pair, Round round, GError **err)
{
    const char *actual = workload_at(agreement, pair.candidate)->out;
    Tolerance tolerance = {agreement->session->plan->tolerance, false};
    g_autofree char *difference =
        output_difference(workload_at(agreement, pair.baseline)->out, actual, tolerance);

    if (!difference && tolerance.fraction > 0 && output_is_all_nan(actual))
        difference = g_strdup("neither its output nor the baseline's has a finite result, so they "
                              "were not shown to agree");
    return !difference ||
           agreement->disqualify(agreement->data, pair.candidate, round, difference, err);
}

/* Whether it counts is known only at the end. */
static bool keep_first_difference(const Agreement *agreement, Pair pair, Round round, GError **err)
{
    const Workload *candidate = workload_at(agreement, pair.candidate);
    const char *steady = digest_of(agreement, pair.baseline);
    g_autofree char *path = fs_join(candidate->dir, DIFFERENCE_FILE);

    if (text_equal(steady, OUTPUT_VARIES) ||
        text_equal(steady, digest_of(agreement, pair.candidate)) || fs_exists(path))
        return true;

    g_autofree char *difference = output_difference(workload_at(agreement, pair.baseline)->out,
                                                    candidate->out, TOOLCHAIN_TOLERANCE);
    g_autoptr(cJSON) note = cJSON_CreateObject();
    json_set_number(note, "round", round.number);
    json_set_bool(note, "warmup", round.warmup);
    json_set_text(note, "difference", difference);
    return !difference || json_write_file(path, note, JSON_COMPACT, err);
}

bool agreement_check_round(const Agreement *agreement, Round round, GError **err)
{
    for (guint i = 0; i < agreement->pairs->len; i++) {
        Pair pair = g_array_index(agreement->pairs, Pair, i);
        if (has_output(agreement, pair.baseline, round) &&
            has_output(agreement, pair.candidate, round) &&
            !(agreement->session->plan->same_output ? check_as_asked : keep_first_difference)(
                agreement, pair, round, err))
            return false;
    }
    return true;
}

void agreement_warn_of_silence(const Agreement *agreement, Round round)
{
    for (guint i = 0; agreement->session->plan->same_output && i < agreement->pairs->len; i++) {
        guint index = g_array_index(agreement->pairs, Pair, i).baseline;
        const Workload *baseline = workload_at(agreement, index);
        if (has_output(agreement, index, round) && fs_size(baseline->out) == 0) {
            warn("%s prints nothing on stdout, so comparing outputs will not show a wrong result; "
                 "have the command print its result or a digest",
                 baseline->variant->name);
            return;
        }
    }
}

static bool is_steady(const Agreement *agreement, guint index)
{
    const TableVariant *results = table_variant(agreement->table, index);

    return results->rows->len > 1 && variant_status(results, NULL) == ROW_OK &&
           !text_equal(digest_of(agreement, index), OUTPUT_VARIES);
}

static bool disqualify_if_noted(const Agreement *agreement, guint index, GError **err)
{
    g_autofree char *path = fs_join(workload_at(agreement, index)->dir, DIFFERENCE_FILE);
    g_autoptr(cJSON) note = json_read_object(path, NULL);
    g_autofree char *reason =
        note ? g_strdup_printf("%s, and only the compiler or its flags differ; --tolerance=X or "
                               "--same_output=no allows that",
                               json_text_or(note, "difference", "its output differs"))
             : NULL;

    return !note ||
           variant_status(table_variant(agreement->table, index), NULL) == ROW_WRONG_OUTPUT ||
           agreement->disqualify(agreement->data, index,
                                 (Round){json_int(note, "round", 0), json_yes(note, "warmup")},
                                 reason, err);
}

bool agreement_conclude(const Agreement *agreement, cJSON *outcome, GError **err)
{
    bool asked = agreement->session->plan->same_output;

    for (guint i = 0; i < agreement->pairs->len; i++) {
        Pair pair = g_array_index(agreement->pairs, Pair, i);
        const TableVariant *candidate = table_variant(agreement->table, pair.candidate);
        if (!asked && !is_steady(agreement, pair.baseline))
            continue;
        if (!asked && !disqualify_if_noted(agreement, pair.candidate, err))
            return false;
        if (variant_status(candidate, NULL) == ROW_OK)
            json_set_new(json_object_in(outcome, "outputs_agree"), candidate->name,
                         cJSON_CreateString(table_variant(agreement->table, pair.baseline)->name));
    }
    return true;
}
