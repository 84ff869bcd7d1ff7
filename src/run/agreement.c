#include "run/agreement.h"

#include <string.h>
#include <unistd.h>

#include "analysis/groups.h"
#include "analysis/values.h"
#include "base/fs.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/text.h"
#include "run/printed_secrets.h"
#include "run/same_arrays.h"
#include "run/same_output.h"
#include "run/toolchain.h"
#include "table/metric_names.h"

/* Fused multiplies and vector code round differently. */
#define TOOLCHAIN_TOLERANCE ((Tolerance){1e-4, true})
#define LONGEST_MASKED ((size_t)1 << 20)
#define RESULT_FILE "result"
#define DIGEST_DIGITS 16
/* In the variant's folder, so that a resumed recording finds it. */
#define DIFFERENCE_FILE "first-difference.json"

typedef struct {
    guint baseline, candidate;
} Pair;

typedef struct {
    int round;
    bool warmup;
    char *difference;
} FirstDifference;

static const StructType difference_type =
    STRUCT_TYPE(FirstDifference, {FIELD(FirstDifference, round)}, {FIELD(FirstDifference, warmup)},
                {FIELD(FirstDifference, difference)});

struct Agreement {
    const Session *session;
    const Table *table;
    GArray *pairs;
    GPtrArray *array_groups; /* of Group: the variants whose arrays are compared */
    GPtrArray *figures;      /* the patterns of extracted times, rates and sizes */
    Disqualifier *disqualify;
    void *data;
};

static const Workload *workload_at(const Agreement *agreement, guint index)
{
    return agreement->session->workloads->pdata[index];
}

static void pair_along(Agreement *agreement, const GPtrArray *groups)
{
    LIST_EACH (const Group, group, groups) {
        const GPtrArray *members = group->members;
        for (guint i = 1; i < members->len; i++) {
            Pair pair = {GPOINTER_TO_UINT(members->pdata[0]), GPOINTER_TO_UINT(members->pdata[i])};
            g_array_append_val(agreement->pairs, pair);
        }
    }
}

/* Along whichever factor: each is held to the first that does the same work, baselines first. */
static void pair_same_work(Agreement *agreement, const GPtrArray *groups)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (const Group, group, groups) {
        LIST_EACH (void, member, group->members) {
            Pair pair = {.candidate = GPOINTER_TO_UINT(member)};
            const Workload *workload = workload_at(agreement, pair.candidate);
            g_autofree char *work = workload->blocked ? NULL : work_apart_from_toolchain(workload);
            void *first;
            if (work && !g_hash_table_lookup_extended(firsts, work, NULL, &first)) {
                g_hash_table_insert(firsts, g_steal_pointer(&work), member);
            } else if (work) {
                pair.baseline = GPOINTER_TO_UINT(first);
                if (!json_equal(workload_at(agreement, pair.baseline)->variant->settings,
                                workload->variant->settings))
                    g_array_append_val(agreement->pairs, pair);
            }
        }
    }
}

Agreement *agreement_new(const Session *session, const Table *table, const Question *question,
                         Disqualifier *disqualify, void *data)
{
    Agreement *agreement = g_new(Agreement, 1);
    const Plan *plan = session->plan;
    const char *factor = question->factor;
    /* Where arrays are the result, what is printed beside them need not be. */
    bool declined =
        !plan->same_output && (plan->same_output_asked == MAYBE_NO || *plan->same_arrays);
    g_autoptr(GPtrArray) groups =
        factor && !declined ? question_groups(question, table, factor) : g_ptr_array_new();

    *agreement = (Agreement){session,
                             table,
                             g_array_new(false, false, sizeof(Pair)),
                             factor && *plan->same_arrays ? question_groups(question, table, factor)
                                                          : g_ptr_array_new(),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref),
                             disqualify,
                             data};
    (plan->same_output ? pair_along : pair_same_work)(agreement, groups);
    JSON_EACH (asked, plan->extract) {
        if (metric_is_resource(asked->string))
            g_ptr_array_add(
                agreement->figures,
                g_regex_new(asked->valuestring, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL));
    }
    return agreement;
}

void agreement_free(Agreement *agreement)
{
    g_array_unref(agreement->pairs);
    g_ptr_array_unref(agreement->array_groups);
    g_ptr_array_unref(agreement->figures);
    g_free(agreement);
}

bool agreement_has_checks(const Agreement *agreement)
{
    return agreement->pairs->len > 0 || agreement->array_groups->len > 0;
}

static gboolean drop_figure(const GMatchInfo *match, GString *result, G_GNUC_UNUSED void *unused)
{
    const char *text = g_match_info_get_string(match);
    int start, end, from = -1, to = -1;

    g_match_info_fetch_pos(match, 0, &start, &end);
    g_match_info_fetch_pos(match, 1, &from, &to);
    if (from < start || to > end)
        from = to = end;
    g_string_append_len(g_string_append_len(result, text + start, from - start), text + to,
                        end - to);
    return false;
}

/*
 * The output without what is meant to differ: the variant's own path, and the times and sizes that
 * are extracted from it. False if there are none.
 */
static bool write_result(const Agreement *agreement, const Workload *workload, const char *path)
{
    size_t length;
    g_autofree char *text = fs_read(workload->out, LONGEST_MASKED, &length, NULL);

    if (!text || strlen(text) < length)
        return false;

    g_autoptr(GString) result = g_string_new(text);
    if (strchr(workload->argv[0], '/'))
        g_string_replace(result, workload->argv[0], "", 0);
    g_string_replace(result, workload->dir, "", 0);
    LIST_EACH (const GRegex, figure, agreement->figures) {
        g_autofree char *rest =
            g_regex_replace_eval(figure, result->str, -1, 0, 0, drop_figure, NULL, NULL);
        if (rest)
            g_string_assign(result, rest);
    }
    return result->len < length && g_file_set_contents_full(path, result->str, (gssize)result->len,
                                                            G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

/* Of the variant's latest run. */
static char *result_path(const Workload *workload)
{
    g_autofree char *masked = fs_join(workload->dir, RESULT_FILE);
    return fs_exists(masked) ? g_steal_pointer(&masked) : g_strdup(workload->out);
}

static const char *digest_of(const Agreement *agreement, guint index)
{
    return table_variant(agreement->table, index)->description->output;
}

static char *digest_arrays(const Workload *workload)
{
    g_autofree char *sum = arrays_digest(workload);
    return sum ? g_strndup(sum, DIGEST_DIGITS) : g_strdup(OUTPUT_VARIES);
}

static char *digest_printed(const Agreement *agreement, const Workload *workload)
{
    g_autofree char *masked = fs_join(workload->dir, RESULT_FILE);
    bool silent = fs_size(workload->out) == 0,
         in_part = !silent && write_result(agreement, workload, masked);
    if (!in_part)
        unlink(masked);

    g_autofree char *sum =
        silent ? NULL : digest_run_output(workload, in_part ? masked : workload->out);
    return sum ? g_strdup_printf("%s%.*s", in_part ? OUTPUT_IN_PART : "", DIGEST_DIGITS, sum)
               : g_strdup(silent ? OUTPUT_NONE : OUTPUT_VARIES);
}

void agreement_note_run(const Agreement *agreement, guint variant, Run *run)
{
    const Workload *workload = workload_at(agreement, variant);
    const char *known = digest_of(agreement, variant);

    if (agreement->table->variants->len < 2 || run->status != ROW_OK ||
        (text_equal(known, OUTPUT_VARIES) && !agreement->pairs->len))
        return;
    if (run->cases) {
        run->stdout_digest = g_strdup(OUTPUT_VARIES);
        return;
    }

    g_autofree char *digest = *workload->plan->same_arrays ? digest_arrays(workload)
                                                           : digest_printed(agreement, workload);
    if (!text_equal(digest, known) && !text_equal(known, OUTPUT_VARIES))
        run->stdout_digest = g_steal_pointer(&digest);
}

bool ran_well_in(const TableVariant *results, Round round)
{
    const Row *last = results->rows->len ? variant_row(results, results->rows->len - 1) : NULL;
    return last && last->round == round.number && last->warmup == round.warmup &&
           last->status == ROW_OK;
}

static bool is_suite(const Agreement *agreement, guint index)
{
    return table_variant(agreement->table, index)->cases != NULL;
}

/* The cache may have been emptied between the halves of a resumed round. */
static bool has_output(const Agreement *agreement, guint index, Round round)
{
    return ran_well_in(table_variant(agreement->table, index), round) &&
           !is_suite(agreement, index) && fs_exists(workload_at(agreement, index)->out);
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

    g_autofree char *expected = result_path(workload_at(agreement, pair.baseline)),
                    *actual = result_path(candidate);
    g_autofree char *difference = output_difference(expected, actual, TOOLCHAIN_TOLERANCE);
    g_autoptr(cJSON) note =
        struct_json(&difference_type, &(FirstDifference){round.number, round.warmup, difference});
    return !difference || json_write_file(path, note, JSON_COMPACT, err);
}

/* The variant at this place in a list of their indices. */
static const Workload *member_at(const Agreement *agreement, const GArray *members, guint place)
{
    return workload_at(agreement, g_array_index(members, guint, place));
}

/* The place of the first that most of them agree with. If there is none, the baseline's. */
static guint find_majority(const Agreement *agreement, const GArray *members)
{
    g_autofree bool *is_counted = g_new0(bool, members->len + 1);

    for (guint first = 0; members->len > 2 && 2 * first < members->len; first++) {
        guint votes = 1;
        for (guint i = first + 1;
             !is_counted[first] && i < members->len && 2 * votes <= members->len; i++) {
            g_autofree char *difference = arrays_difference(member_at(agreement, members, first),
                                                            member_at(agreement, members, i), "");
            votes += !difference;
            is_counted[i] = is_counted[i] || !difference;
        }
        if (2 * votes > members->len)
            return first;
    }
    return 0;
}

/* If the baseline gave none, the next variant stands for it. */
static bool check_arrays(const Agreement *agreement, const Group *group, Round round, GError **err)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(guint));

    LIST_EACH (void, member, group->members) {
        guint index = GPOINTER_TO_UINT(member);
        if (ran_well_in(table_variant(agreement->table, index), round) &&
            arrays_exist(workload_at(agreement, index)))
            g_array_append_val(members, index);
    }

    guint right = find_majority(agreement, members);
    for (guint i = 0; i < members->len; i++) {
        const Workload *model = member_at(agreement, members, right);
        g_autofree char *difference =
                            i == right ? NULL
                                       : arrays_difference(model, member_at(agreement, members, i),
                                                           model->variant->name),
                        *reason = g_strconcat(
                            i ? "" : "the other variants agree against it: ", difference, NULL);
        if (difference && !agreement->disqualify(agreement->data, g_array_index(members, guint, i),
                                                 round, reason, err))
            return false;
    }
    return true;
}

bool agreement_check_round(const Agreement *agreement, Round round, GError **err)
{
    LIST_EACH (const Group, group, agreement->array_groups) {
        if (!check_arrays(agreement, group, round, err))
            return false;
    }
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
        if (is_suite(agreement, index)) {
            warn("%s reports benchmarks, whose figures vary, so outputs are not compared",
                 baseline->variant->name);
            return;
        }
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

    if (!note || variant_status(table_variant(agreement->table, index), NULL) == ROW_WRONG_OUTPUT)
        return true;

    g_autofree FirstDifference *first = struct_read(&difference_type, note);
    g_autofree char *difference = first->difference;
    g_autofree char *reason =
        g_strdup_printf("%s, and only the compiler or its flags differ; --tolerance=X or "
                        "--same_output=no allows that",
                        difference ? difference : "its output differs");
    return agreement->disqualify(agreement->data, index, (Round){first->round, first->warmup},
                                 reason, err);
}

static void note_agreeing_arrays(const Agreement *agreement, const Group *group,
                                 RecordingOutcome *outcome)
{
    const char *first = NULL;

    LIST_EACH (void, member, group->members) {
        const TableVariant *variant = table_variant(agreement->table, GPOINTER_TO_UINT(member));
        if (variant_status(variant, NULL) != ROW_OK)
            continue;
        if (first)
            json_set_text(json_object_at(&outcome->outputs_agree), variant->name, first);
        else
            first = variant->name;
    }
}

bool agreement_conclude(const Agreement *agreement, RecordingOutcome *outcome, GError **err)
{
    bool asked = agreement->session->plan->same_output;

    /* With both checks, the pairs below say it. */
    LIST_EACH (const Group, group, asked ? NULL : agreement->array_groups)
        note_agreeing_arrays(agreement, group, outcome);
    for (guint i = 0; i < agreement->pairs->len; i++) {
        Pair pair = g_array_index(agreement->pairs, Pair, i);
        const TableVariant *candidate = table_variant(agreement->table, pair.candidate);
        if (is_suite(agreement, pair.baseline) || is_suite(agreement, pair.candidate) ||
            (!asked && !is_steady(agreement, pair.baseline)))
            continue;
        if (!asked && !disqualify_if_noted(agreement, pair.candidate, err))
            return false;
        if (variant_status(candidate, NULL) == ROW_OK)
            json_set_new(json_object_at(&outcome->outputs_agree), candidate->name,
                         cJSON_CreateString(table_variant(agreement->table, pair.baseline)->name));
    }
    return true;
}
