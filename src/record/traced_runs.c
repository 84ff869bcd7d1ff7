#include "record/traced_runs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "ck/points.h"
#include "record/experiment.h"
#include "record/intact.h"
#include "record/trace_text.h"
#include "record/traces.h"

static void run_clear(void *data)
{
    TracedRun *run = data;

    g_free(run->variant);
    g_free(run->point);
    g_free(run->path);
}

void traced_runs_clear(TracedRuns *found)
{
    g_clear_pointer(&found->runs, g_array_unref);
    g_clear_pointer(&found->extracts, scratch_free);
}

guint traced_runs_end_of_variant(const TracedRuns *found, guint first)
{
    const TracedRun *runs = &g_array_index(found->runs, TracedRun, 0);
    guint end = first;

    while (end < found->runs->len && text_equal(runs[end].variant, runs[first].variant))
        end++;
    return end;
}

static void add_run(TracedRuns *found, const Probe *probe, const char *variant, const char *point,
                    int repetition, const char *path)
{
    if (found->probe && found->probe != probe)
        return;

    TracedRun run = {g_strdup(variant), g_strdup(point), repetition, g_strdup(path)};

    if (!found->runs) {
        found->probe = probe;
        found->runs = g_array_new(false, false, sizeof run);
        g_array_set_clear_func(found->runs, run_clear);
    }
    g_array_append_val(found->runs, run);
}

/* A failed run enters no total unless it is asked for by number. */
static bool is_wanted(const TracedRuns *found, const char *point, int repetition, bool succeeded)
{
    return (!found->point || text_equal(found->point, point)) &&
           (found->repetition < 0 ? succeeded : found->repetition == repetition);
}

static bool add_variant(TracedRuns *found, const char *entry_dir, const TableVariant *variant,
                        GError **err)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        const Row *row = variant_row(variant, i);
        g_autofree char *dir = traces_dir(entry_dir, row);
        const Probe *probe = recording_probe(row->recording);
        if (row->warmup || !dir || !probe ||
            !is_wanted(found, row->point, row->repetition, row_counts(row)))
            continue;
        if (!fs_is_dir(dir) && probe->event_count &&
            columns_get(&variant->metrics, probe->event_count, i) > 0)
            return fail(err, "the trace %s is missing; --point and --repetition choose other runs",
                        dir);
        add_run(found, probe, variant->name, row->point, row->repetition,
                fs_is_dir(dir) ? dir : NULL);
    }
    return true;
}

static char *extract(TracedRuns *found, const char *point, int repetition, const cJSON *calls,
                     GError **err)
{
    if (!found->extracts && !(found->extracts = scratch_new(g_get_tmp_dir(), err)))
        return NULL;

    g_autofree char *path = g_strdup_printf("%s/%s-%d", found->extracts, point, repetition);
    g_autofree char *text = json_print(calls, JSON_COMPACT);
    return fs_write(path, text, strlen(text), FS_DERIVED, err) ? g_steal_pointer(&path) : NULL;
}

/* The probe whose calls CK keeps in the run; with no run, the first that reads CK's lists. */
static const Probe *probe_of_ck(const cJSON *run)
{
    const Probe *const *probe = probes;

    while (*probe &&
           !((*probe)->ck_key && (!run || cJSON_IsArray(json_get(run, (*probe)->ck_key)))))
        probe++;
    return *probe;
}

/* Repetitions are numbered on through a point's files. */
static bool add_point_file(TracedRuns *found, const char *path, const char *point, int *repetition,
                           GError **err)
{
    g_autoptr(cJSON) document = json_read_object(path, err);

    JSON_EACH (item, json_get(document, "characteristics_list")) {
        const cJSON *run = json_get(item, "run");
        const Probe *probe = run ? probe_of_ck(run) : NULL;
        bool succeeded = !text_equal(json_text(run, "run_success"), "no");
        int number = (*repetition)++;
        if (!probe || !is_wanted(found, point, number, succeeded))
            continue;

        g_autofree char *copy = extract(found, point, number, json_get(run, probe->ck_key), err);
        if (!copy)
            return false;
        add_run(found, probe, point, point, number, copy);
    }
    return document != NULL;
}

static bool add_ck_points(TracedRuns *found, const char *entry_dir, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list(entry_dir);
    g_autofree char *current = NULL;
    int repetition = 0;

    LIST_EACH (const char, name, names) {
        g_autofree char *point = point_of_subpoint(name);
        g_autofree char *path = fs_join(entry_dir, name);
        if (!point || (found->point && !text_equal(found->point, point)))
            continue;
        repetition = text_equal(point, current) ? repetition : 0;
        if (!add_point_file(found, path, point, &repetition, err))
            return false;
        g_free(current);
        current = g_steal_pointer(&point);
    }
    return true;
}

static bool check_found(const TracedRuns *found, const char *where, GError **err)
{
    if (!found->runs && (found->point || found->repetition >= 0))
        error_set(err, CKX_NOT_FOUND,
                  "%s has no trace of that point and repetition; `ckx export` lists the runs",
                  where);
    else if (!found->runs)
        error_set(err, CKX_NOT_FOUND,
                  "%s has no trace of a successful run; record one with --trace=%s, or choose "
                  "a failed run with --repetition=N",
                  where, probe_names());
    return found->runs != NULL;
}

bool traced_runs_of_entry(TracedRuns *found, Entry *experiment, GError **err)
{
    g_autoptr(GPtrArray) recordings = experiment_recordings(experiment);
    g_autofree char *cid = entry_cid(experiment);

    if (!recordings->len)
        return add_ck_points(found, experiment->path, err) && check_found(found, cid, err);

    g_autoptr(Table) table = experiment_read_intact(experiment, NULL, err);
    for (guint i = 0; table && i < table->variants->len; i++) {
        if (!add_variant(found, experiment->path, table->variants->pdata[i], err))
            return false;
    }
    return table && check_found(found, cid, err);
}

static const Probe *probe_of_file(const char *name)
{
    const Probe *const *probe = probes;

    while (*probe && !((*probe)->suffix && g_str_has_suffix(name, (*probe)->suffix)))
        probe++;
    return *probe;
}

/* Other programs write Chrome's traces, under any name. No other probe's files are gzipped. */
static const Probe *probe_of_content(const char *path)
{
    g_auto(Fd) fd = fs_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    g_autofree char *head = g_malloc0(TRACE_HEAD_BYTES);
    ssize_t length = fd < 0 ? -1 : read(fd, head, TRACE_HEAD_BYTES);

    return length > 0 && (text_after(head, "\x1f\x8b") || text_starts_chrome_trace(head, length))
               ? probe_named("chrome")
               : NULL;
}

static const Probe *probe_of_folder(const char *dir, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list(dir);
    g_autoptr(GString) suffixes = g_string_new(NULL);

    LIST_EACH (const char, name, names) {
        if (probe_of_file(name))
            return probe_of_file(name);
    }

    g_autoptr(GPtrArray) files = fs_list_files(dir, NULL, NULL);
    LIST_EACH (const char, name, files) {
        g_autofree char *path = fs_join(dir, name);
        const Probe *probe = strstr(name, ".json") ? probe_of_content(path) : NULL;
        if (probe)
            return probe;
    }
    for (const Probe *const *probe = probes; *probe; probe++) {
        if ((*probe)->suffix)
            g_string_append_printf(suffixes, "%s%s", suffixes->len ? " or " : "", (*probe)->suffix);
    }
    error_set(err, CKX_FAILED,
              "%s holds no %s file, and no Chrome trace; name an entry as experiment:NAME", dir,
              suffixes->str);
    return NULL;
}

bool traced_runs_of_file(TracedRuns *found, const char *path, GError **err)
{
    g_autofree char *name = g_path_get_basename(path), *point = point_of_subpoint(name);
    const Probe *probe = fs_is_dir(path)                    ? probe_of_folder(path, err)
                         : probe_of_file(name)              ? probe_of_file(name)
                         : !point && probe_of_content(path) ? probe_of_content(path)
                                                            : probe_of_ck(NULL);
    int repetition = 0;

    if (!probe || (point && !add_point_file(found, path, point, &repetition, err)))
        return false;
    if (!point && is_wanted(found, NULL, 0, true))
        add_run(found, probe, name, NULL, 0, path);
    return check_found(found, path, err);
}
