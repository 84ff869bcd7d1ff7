#include "upkeep/check_record.h"

#include <math.h>

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/shell.h"
#include "base/text.h"
#include "import/store.h"
#include "record/checksums.h"
#include "record/experiment.h"
#include "record/point_files.h"

typedef struct {
    Audit *audit;
    Entry *experiment;
    const char *dir;
    bool finished;
    bool proven; /* its checksums hold, so its journal outranks whatever was derived from it */
} Checked;

/* A file that its reader has refused is not reported a second time. */
static bool check_sums(const Checked *checked, const cJSON *outcome, bool journal_read)
{
    const cJSON *kept = json_get(outcome, CHECKSUMS_KEY);
    g_autoptr(cJSON) now = checksums_take(checked->dir, outcome, NULL);
    g_autoptr(GHashTable) actual = g_hash_table_new(g_str_hash, g_str_equal);
    bool whole = now != NULL;

    if (!now && journal_read)
        audit_report(checked->audit, FAULT_DAMAGED, checked->dir, "has a file that cannot be read");
    JSON_EACH (sum, now)
        g_hash_table_insert(actual, sum->string, sum->valuestring);
    JSON_EACH (sum, now ? kept : NULL) {
        const char *found = g_hash_table_lookup(actual, sum->string);
        bool is_outcome = text_equal(sum->string, CHECKSUM_OF_OUTCOME);
        g_autofree char *path = is_outcome ? fs_join(checked->dir, OUTCOME_FILE)
                                           : fs_join(checked->experiment->path, sum->string);
        checked->audit->checksums += !text_after(sum->string, SOURCES_DIR "/");
        if (text_equal(found, sum->valuestring))
            continue;
        whole = false;
        if (journal_read || !g_str_has_suffix(path, "/" JOURNAL_FILE))
            audit_report(checked->audit, FAULT_DAMAGED, path, "%s",
                         found ? "has changed since it was recorded: its SHA-256 does not match"
                               : "is missing");
    }
    return whole;
}

static guint count_repetitions(const TableVariant *variant)
{
    guint count = 0;

    for (guint i = 0; i < variant->rows->len; i++)
        count += !variant_row(variant, i)->warmup;
    return count;
}

static bool agrees(const cJSON *point, const TableVariant *variant)
{
    const cJSON *repetition = json_first(json_get(point, "characteristics_list"));

    for (guint i = 0; i < variant->rows->len; i++) {
        double time = columns_get(&variant->metrics, "execution_time", i);
        if (variant_row(variant, i)->warmup)
            continue;
        if (!repetition || (row_counts(variant_row(variant, i)) && !isnan(time) &&
                            json_number(json_get(repetition, "run"), "execution_time") != time))
            return false;
        repetition = repetition->next;
    }
    return !repetition;
}

/* `variant` is given for the file that lists its runs. An unfinished recording needs no points. */
static void check_derived(const Checked *checked, const char *name, const TableVariant *variant,
                          GPtrArray *repairs)
{
    g_autofree char *path = fs_join(checked->experiment->path, name);
    g_autoptr(GError) damage = NULL;
    g_autoptr(cJSON) content = fs_exists(path) ? json_read_object(path, &damage) : NULL;
    Audit *audit = checked->audit;

    if (damage) {
        g_ptr_array_add(repairs, audit_report_error(audit, FAULT_REPAIRABLE, path, damage));
    } else if (checked->finished && !content) {
        g_ptr_array_add(repairs, audit_report(audit, FAULT_REPAIRABLE, path, "is missing"));
    } else if (checked->finished && variant && !agrees(content, variant)) {
        Fault *fault = audit_report(audit, checked->proven ? FAULT_REPAIRABLE : FAULT_DAMAGED, path,
                                    "does not agree with the journal");
        g_ptr_array_add(repairs, fault);
    }
}

/* The points are derived out of sight, and only the faulty files are replaced. */
static void repair_points(const Checked *checked, Table *table, const GPtrArray *repairs)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Scratch) fresh = scratch_new(checked->experiment->path, &failure);
    JournalTarget target = {table, table->recordings->pdata[0], 0, table->variants->len};

    if (fresh)
        points_derive_into(fresh, checked->experiment->path, checked->dir, &target, &failure);
    LIST_EACH (Fault, fault, repairs) {
        if (fault->kind != FAULT_REPAIRABLE)
            continue;

        g_autofree char *name = g_path_get_basename(fault->path);
        g_autofree char *copy = failure ? NULL : fs_join(fresh, name);
        if (copy)
            fs_publish(copy, fault->path, &failure);
        fault_repaired(fault, failure);
    }
}

static void check_points(const Checked *checked, Table *table)
{
    g_autoptr(GPtrArray) repairs = g_ptr_array_new();

    if (recording_is_imported(table->recordings->pdata[0]) && !import_has_points(table))
        return;
    LIST_EACH (const TableVariant, variant, table->variants) {
        const char *point = variant_point(variant);
        for (const char *const *kind = POINT_FILE_KINDS;
             *kind && is_uid(point) && count_repetitions(variant); kind++) {
            g_autofree char *name = point_file_name(point, *kind);
            check_derived(checked, name, text_equal(*kind, "0001") ? variant : NULL, repairs);
        }
    }
    if (repairs->len && checked->audit->repair)
        repair_points(checked, table, repairs);
}

/* Reads what it can, and says whether all of it is sound. */
static bool check_files(Checked *checked, Table *table, GHashTable *own_points)
{
    g_autofree char *header_path = fs_join(checked->dir, HEADER_FILE),
                    *journal_path = fs_join(checked->dir, JOURNAL_FILE),
                    *outcome_path = fs_join(checked->dir, OUTCOME_FILE);
    g_autoptr(GError) damage = NULL;
    bool sound = audit_json_file(checked->audit, checked->dir, OUTCOME_FILE);

    /* Its checksum is compared afterwards, so a conversion cannot hide a change. */
    if (!audit_encoding(checked->audit, checked->dir, HEADER_FILE))
        return false;

    g_autoptr(cJSON) outcome = json_read_object(outcome_path, NULL);
    RecordingHeader *header = recording_load_header(checked->dir, &damage);

    if (!header) {
        g_autoptr(cJSON) refused = json_read_object(header_path, NULL);
        bool newer = json_int(refused, "format", 0) > RECORD_FORMAT;
        audit_report_error(checked->audit, newer ? FAULT_NEWER : FAULT_DAMAGED, header_path,
                           damage);
        return false;
    }

    JournalTarget target = journal_target_of(table, NULL, header);
    LIST_EACH (const TableVariant, variant, table->variants)
        g_hash_table_add(own_points, g_strdup(variant_point(variant)));
    if (!journal_each(checked->dir, journal_add_run, &target, &damage))
        audit_report_error(checked->audit, FAULT_DAMAGED, journal_path, damage);
    if (!cJSON_IsObject(json_get(outcome, CHECKSUMS_KEY))) {
        checked->audit->unsealed += outcome != NULL;
        return sound && !damage;
    }
    checked->proven = check_sums(checked, outcome, !damage);
    return checked->proven && !damage;
}

/* Next to a damaged recording, the point files may be all that is left of it, so they stay. */
static void check_recording(Audit *audit, Entry *experiment, const char *dir,
                            GHashTable *own_points)
{
    g_autoptr(Table) table = table_new();
    g_autofree char *cid = entry_cid(experiment), *quoted = shell_quote(cid);
    g_auto(Fd) lock = audit->repair ? fs_try_lock(dir) : -1;
    bool running = lock < 0 && recording_is_running(dir);
    Checked checked = {audit, experiment, dir, recording_is_finished(dir), false};

    audit->recordings++;
    if (!check_files(&checked, table, own_points) || running)
        return;
    if (!checked.finished)
        audit_report(audit, FAULT_NOTE, dir, "is unfinished; `ckx resume %s` completes it", quoted);
    check_points(&checked, table);
}

static void check_sources(Audit *audit, const Entry *experiment)
{
    g_autofree char *dir = fs_join(experiment->path, SOURCES_DIR);
    g_autoptr(GPtrArray) names = fs_list(dir);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = fs_join(dir, names->pdata[i]);
        g_autoptr(GError) damage = NULL;
        if (!is_sha256(names->pdata[i]))
            continue;

        g_autofree char *sum = hash_file(path, &damage);
        audit->checksums++;
        if (!sum)
            audit_report_error(audit, FAULT_DAMAGED, path, damage);
        else if (!text_equal(sum, names->pdata[i]))
            audit_report(audit, FAULT_DAMAGED, path,
                         "has changed since it was recorded: its SHA-256 is not its name");
    }
}

void check_record(Audit *audit, Entry *experiment)
{
    /* In this order, no point is listed whose recording is not. */
    g_autoptr(GPtrArray) names = fs_list(experiment->path);
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    g_autoptr(GHashTable) own_points = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GError) refusal = NULL;
    g_autofree char *meta_path = entry_meta_path(experiment);

    if (entry_meta(experiment, NULL) && !experiment_check_format(experiment, &refusal)) {
        audit_report_error(audit, FAULT_NEWER, meta_path, refusal);
        return;
    }
    for (guint i = 0; i < dirs->len; i++)
        check_recording(audit, experiment, dirs->pdata[i], own_points);
    check_sources(audit, experiment);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i], *rest = text_after(name, "ckp-");
        g_autofree char *point = rest ? g_strndup(rest, UID_LENGTH) : NULL;
        if (point ? g_str_has_suffix(name, ".json") && !g_hash_table_contains(own_points, point)
                  : g_strv_contains(WORDS("pipeline.json", "desc.json"), name))
            audit_json_file(audit, experiment->path, name);
    }
}
