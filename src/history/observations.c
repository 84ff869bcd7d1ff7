#include "history/observations.h"

#include <math.h>
#include <string.h>

#include "analysis/comparable.h"
#include "analysis/values.h"
#include "base/fs.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/text.h"
#include "base/words.h"
#include "plan/variant.h"
#include "record/experiment.h"
#include "record/traces.h"
#include "redact/conceal.h"
#include "secret/secrets.h"
#include "table/facts.h"
#include "table/pool.h"
#include "table/tails.h"

/* What people call the column of an imported file that orders its rows. */
#define COMMIT_COLUMNS WORDS("rev", "commit", "revision", "sha", "date")
#define COUNTER_COLUMNS WORDS("commit", "revision", "rev", "build", "day", "night", "date")

typedef struct {
    Observations *all;
    const cJSON *options;
    bool follows_logs; /* with more recordings, each log is one point */
    GError *unmet;     /* why the first recording that --where or --metric ruled out was */
} Reader;

static const char *intern(Observations *all, const char *text)
{
    return text ? g_string_chunk_insert_const(all->strings, text) : NULL;
}

static const char *intern_json(Observations *all, const cJSON *json)
{
    g_autofree char *text = json_print(json, JSON_SORTED);
    return intern(all, text);
}

/* The factor whose levels are commits or dates, or NULL. In a plan with no revisions, `rev` is any
 * name. */
static const char *commit_factor(const TableVariant *variant)
{
    if (!recording_is_imported(variant->recording))
        return variant->description->revision ? "rev" : NULL;
    WORDS_EACH (name, COMMIT_COLUMNS) {
        if (json_get(variant->factors, name))
            return name;
    }
    return NULL;
}

/* A command's word may also name a program on PATH, which is then among its software. */
static bool names_project_file(const char *word, const TableVariant *variant)
{
    const char *directory = variant->recording->header->directory,
               *inside = directory ? text_after(word, directory) : NULL,
               *sum = json_text(variant->description->files, word);
    const Usage *usage = variant->description->usage;

    LIST_EACH (const Software, software, usage ? usage->software : NULL) {
        if (text_equal(software->version, sum))
            return false;
    }
    return sum && (!g_path_is_absolute(word) || (inside && *inside == '/'));
}

/* These follow the commit, or are a series' own settings. */
static bool is_of_project(const char *label, const TableVariant *variant)
{
    const char *file = text_after(label, "file ");

    return g_strv_contains(WORDS("commit", "rev", "repeat", "directory"), label) ||
           text_after(label, "input ") || text_after(label, "program:") ||
           (file && names_project_file(file, variant)) || json_get(variant->factors, label);
}

static const cJSON *facts_of(Observations *all, const TableVariant *variant)
{
    g_autoptr(cJSON) facts = variant_facts(variant, !variant->description->usage);

    for (cJSON *fact = json_first(facts), *next; fact; fact = next) {
        next = fact->next;
        if (is_of_project(fact->string, variant))
            cJSON_Delete(cJSON_DetachItemViaPointer(facts, fact));
    }

    g_autofree char *text = json_print(facts, JSON_COMPACT);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    cJSON *known = g_hash_table_lookup(all->facts_by_digest, digest);
    if (known)
        g_free(digest);
    else
        g_hash_table_insert(all->facts_by_digest, digest, known = g_steal_pointer(&facts));
    return known;
}

static const char *settings_of(Observations *all, const TableVariant *variant)
{
    g_autoptr(cJSON) settings = cJSON_CreateObject();

    JSON_EACH (choice, variant->choices) {
        if (choice->string && !is_of_project(choice->string, variant))
            json_set_copy(settings, choice->string, choice);
    }
    return intern_json(all, settings);
}

static const char *hardware_of(Observations *all, const Machine *machine, const Device *device)
{
    g_autofree char *text = g_strdup_printf(
        "%s, %.0f CPUs%s%s", machine->cpu.name ? machine->cpu.name : "a machine",
        isnan(machine->cpu.num_proc) ? 0 : machine->cpu.num_proc,
        device && device->name ? ", " : "", device && device->name ? device->name : "");
    return intern(all, text);
}

static const Occasion *add_occasion(Observations *all, const TableVariant *variant)
{
    const VariantDescription *description = variant->description;
    const RecordingHeader *header = variant->recording->header;
    const GitState *code = description->revision ? description->revision : header->git;
    const Machine *machine =
        description->machine ? description->machine : recording_machine(variant->recording);
    const char *factor = commit_factor(variant),
               *level = factor ? json_text(variant->factors, factor) : NULL;
    Occasion *occasion = list_add(&all->occasions, g_new(Occasion, 1));

    *occasion = (Occasion){
        .recording = all->recordings,
        .id = intern(all, header->id),
        .date = intern(all, header->started ? header->started : header->imported_at),
        .commit = intern(all, code ? code->commit : level),
        .subject = intern(all, code ? code->subject : NULL),
        .level = intern(all, level),
        .dirty = code && code->dirty == MAYBE_YES,
        .hardware = hardware_of(all, machine, description->device),
        .machine = intern(all, machine->id),
        .settings = settings_of(all, variant),
        .facts = facts_of(all, variant),
    };
    if (text_equal(factor, "date"))
        occasion->date = g_steal_pointer(&occasion->commit);
    return occasion;
}

static void track_free(void *data)
{
    Track *track = data;

    cJSON_Delete(track->factors);
    g_array_unref(track->observations);
    g_free(track->why_gap);
    g_free(track);
}

/* Files are named after their day as often as not, so one file's name is no variant's. */
static cJSON *lasting_factors(const Reader *reader, const Table *table, const TableVariant *variant)
{
    cJSON *factors = json_copy(variant->factors);

    if (commit_factor(variant))
        json_remove(factors, commit_factor(variant));
    if (!reader->follows_logs && list_length(table_recording(table, 0)->header->imported) == 1)
        json_remove(factors, "file");
    return factors;
}

static Track *track_of(Observations *all, const cJSON *factors, const char *metric,
                       const Question *question)
{
    g_autofree char *levels = json_print(factors, JSON_SORTED),
                    *key = g_strconcat(metric, "\n", levels, NULL);
    Track *track = g_hash_table_lookup(all->tracks_by_key, key);

    if (!track) {
        g_autofree char *name = variant_name(factors, "default");
        track = list_add(&all->tracks, g_new(Track, 1));
        *track = (Track){intern(all, name), intern(all, metric), .factors = json_copy(factors),
                         .observations = g_array_new(false, false, sizeof(Observation))};
        g_hash_table_insert(all->tracks_by_key, g_steal_pointer(&key), track);
    }
    track->unit = intern(all, metric_unit(question, metric));
    track->better = metric_direction(question, metric);
    return track;
}

/* Some files have their newest row first. */
static bool runs_one_way(const GArray *column)
{
    bool rises = column != NULL, falls = rises;

    for (guint i = 1; column && i < column->len; i++) {
        double change = g_array_index(column, double, i) - g_array_index(column, double, i - 1);
        rises = rises && change >= 0;
        falls = falls && change <= 0;
    }
    return rises || falls;
}

static bool is_counter(const TableVariant *variant, const char *metric)
{
    return g_strv_contains(COUNTER_COLUMNS, metric) &&
           runs_one_way(columns_find(&variant->metrics, metric));
}

/* The metric that numbers the rows of a file with no steps; or NULL. */
static const char *counter_of(const TableVariant *variant)
{
    WORDS_EACH (name, variant_step_name(variant) ? NULL : COUNTER_COLUMNS) {
        if (is_counter(variant, name))
            return name;
    }
    return NULL;
}

/* Whether it comes from a file that has the whole history. */
static bool is_from_log(const Reader *reader, const TableVariant *variant)
{
    const GPtrArray *files = variant->recording->header->imported;
    const ImportedFile *first = list_length(files) ? files->pdata[0] : NULL;

    return reader->follows_logs && first &&
           (variant_step_name(variant) || text_equal(first->format, "CSV"));
}

static void add_rows(Reader *reader, Track *track, const TableVariant *variant, Observation model)
{
    const char *counter = counter_of(variant), *step = variant_step_name(variant);
    const GArray *column = variant_reading(variant, track->metric) == READ_AT_END
                               ? variant_logged(variant, track->metric)
                               : columns_find(&variant->metrics, track->metric),
                 *counts = counter ? columns_find(&variant->metrics, counter) : NULL;

    reader->all->step_name = intern(reader->all, step ? step : counter ? counter : "row");
    for (guint i = 0; i < MIN(column->len, variant->rows->len); i++) {
        const Row *row = variant_row(variant, i);
        model.value = g_array_index(column, double, i);
        model.step = step                        ? row->step
                     : counts && i < counts->len ? g_array_index(counts, double, i)
                                                 : row->round + 1;
        if (row_counts(row) && isfinite(model.value) && isfinite(model.step))
            g_array_append_val(track->observations, model);
    }
}

static void add_metric(Reader *reader, Track *track, const TableVariant *variant,
                       const Occasion *occasion, const Question *question)
{
    const char *clock =
        text_equal(track->metric, "execution_time") ? json_text(occasion->facts, "clock") : NULL;
    g_autofree char *method = g_strconcat(variant_unit(variant, track->metric, question),
                                          clock ? ", " : NULL, clock, NULL);
    Observation observation = {occasion, intern(reader->all, method), .step = NAN};

    if (is_from_log(reader, variant) && !commit_factor(variant)) {
        add_rows(reader, track, variant, observation);
        return;
    }

    char *reason = why_incomparable(variant, variant, track->metric, question);
    observation.value = variant_mean(variant, track->metric);
    if (!reason && isfinite(observation.value)) {
        g_array_append_val(track->observations, observation);
        return;
    }
    track->gaps += !track->gaps || track->latest_gap != occasion->recording;
    track->latest_gap = occasion->recording;
    g_free(track->why_gap);
    track->why_gap = reason ? reason : g_strdup("it has no value");
}

/* A log has no main metric that its other columns would only be the details of. */
static bool is_followed(const Reader *reader, const TableVariant *variant, const char *metric,
                        const Question *question)
{
    if (!is_from_log(reader, variant))
        return list_has_text(question->compared, metric) &&
               metric_applies(question, variant, metric);
    return columns_find(&variant->metrics, metric) &&
           (*question->plan->metric ? list_has_text(question->compared, metric)
                                    : !is_counter(variant, metric));
}

static void add_table(Reader *reader, const Table *table, const Question *question)
{
    Observations *all = reader->all;
    g_autoptr(GPtrArray) metrics = reader->follows_logs ? table_metrics(table) : NULL;
    /* The cases of a suite ran together. */
    g_autoptr(GHashTable) occasions = g_hash_table_new(g_str_hash, g_str_equal);

    all->margin = question->margin;
    all->directory = intern(all, table_recording(table, 0)->header->directory);
    LIST_EACH (const TableVariant, variant, table->variants) {
        const char *point = variant_point(variant);
        const Occasion *occasion = *point ? g_hash_table_lookup(occasions, point) : NULL;
        g_autoptr(cJSON) factors = lasting_factors(reader, table, variant);
        occasion = occasion ? occasion : add_occasion(all, variant);
        g_hash_table_insert(occasions, (void *)point, (void *)occasion);
        LIST_EACH (const char, metric,
                   is_from_log(reader, variant) ? metrics : question->compared) {
            if (is_followed(reader, variant, metric, question))
                add_metric(reader, track_of(all, factors, metric, question), variant, occasion,
                           question);
        }
    }
}

static void observe(Reader *reader, Table *table)
{
    g_autoptr(GError) unmet = NULL;

    tails_add_to_table(table, reader->options);

    bool selected = table_select(table, reader->options, false, &unmet);
    if (selected)
        conceal_table(secrets(), table);

    g_autoptr(Question) question = selected ? question_new(table, reader->options, &unmet) : NULL;
    if (question && json_get(reader->options, "metric") && !reader->unmet)
        question_check_metrics(question, table, &unmet);
    if (question)
        add_table(reader, table, question);
    if (!reader->unmet)
        reader->unmet = g_steal_pointer(&unmet);
    reader->all->recordings++;
}

/* With the other shards of its plan. Moves on past them. */
static Table *read_invocation(const GPtrArray *dirs, guint *next, const char *cid, GError **err)
{
    g_autoptr(Table) table = table_new();
    const char *first = dirs->pdata[*next];
    bool whole = true;

    for (; *next < dirs->len && recordings_share_invocation(first, dirs->pdata[*next]); ++*next)
        whole = whole && recording_read(table, cid, dirs->pdata[*next], err);
    if (!whole)
        return NULL;
    table_settle(table);
    traces_fill_zeros(table);
    return table_check_gaps(table, err) ? g_steal_pointer(&table) : NULL;
}

static bool read_recordings(Reader *reader, Entry *experiment, const GPtrArray *dirs, GError **err)
{
    g_autofree char *cid = entry_cid(experiment);

    if (!dirs->len) {
        g_autoptr(Table) points = experiment_read(experiment, NULL, err);
        if (points)
            observe(reader, points);
        return points != NULL;
    }
    for (guint next = 0; next < dirs->len;) {
        g_autoptr(GError) damage = NULL;
        g_autoptr(Table) table = read_invocation(dirs, &next, cid, &damage);
        if (!table) {
            warn("a damaged part of %s is left out: %s", cid, damage->message);
            reader->all->damaged++;
        } else if (header_stage(table_recording(table, 0)->header) == STAGE_NONE ||
                   header_stage(table_recording(table, 0)->header) == STAGE_SWEEP) {
            observe(reader, table);
        }
    }
    return true;
}

static bool has_any(const Observations *all)
{
    LIST_EACH (const Track, track, all->tracks) {
        if (track->observations->len)
            return true;
    }
    return false;
}

Observations *observations_read(Entry *experiment, const cJSON *options, GError **err)
{
    g_autoptr(Observations) all = g_new(Observations, 1);
    g_autoptr(GPtrArray) dirs = experiment_recordings(experiment);
    Reader reader = {all, options, dirs->len < FEWEST_HISTORY_POINTS, NULL};

    *all = (Observations){
        .tracks = g_ptr_array_new_with_free_func(track_free),
        .occasions = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(4096),
        .tracks_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .facts_by_digest =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete)};

    bool read =
        experiment_check_format(experiment, err) && read_recordings(&reader, experiment, dirs, err);
    g_autoptr(GError) unmet = reader.unmet;
    const Track *first = all->tracks->len ? all->tracks->pdata[0] : NULL;
    if (!read || has_any(all))
        return read ? g_steal_pointer(&all) : NULL;
    if (unmet)
        g_propagate_error(err, g_steal_pointer(&unmet));
    else
        error_set(err, CKX_FAILED, "experiment:%s has no whole result to follow%s%s",
                  experiment->name, first && first->why_gap ? ": " : "",
                  first && first->why_gap ? first->why_gap : "");
    return NULL;
}

void observations_free(Observations *observations)
{
    g_ptr_array_unref(observations->tracks);
    g_ptr_array_unref(observations->occasions);
    g_string_chunk_free(observations->strings);
    g_hash_table_unref(observations->tracks_by_key);
    g_hash_table_unref(observations->facts_by_digest);
    g_free(observations);
}
