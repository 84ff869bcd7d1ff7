#include "ck/points.h"

#include <math.h>
#include <string.h>

#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/text.h"
#include "ck/describe.h"
#include "plan/probe.h"
#include "plan/variant.h"
#include "table/timer.h"

typedef struct {
    Table *table;
    Entry *experiment;
    GHashTable *recordings, *variants; /* by machine, and by identity */
    GPtrArray *swept;                  /* the choices that CK varied */
} Reader;

char *point_of_subpoint(const char *name)
{
    const char *rest = text_after(name, "ckp-");

    if (!rest || strlen(rest) <= UID_LENGTH || rest[UID_LENGTH] != '.')
        return NULL;

    const char *number = rest + UID_LENGTH + 1;
    size_t digits = strspn(number, G_CSET_DIGITS);
    return digits && text_equal(number + digits, ".json") ? g_strndup(rest, UID_LENGTH) : NULL;
}

char *subpoint_recording(const char *path, GError **err)
{
    g_autoptr(cJSON) subpoint = json_read_object(path, err);
    return g_strdup(json_text_or(json_get(subpoint, "features"), "recording", ""));
}

static const Recording *recording_for(Reader *reader, const cJSON *subpoint)
{
    const cJSON *meta = reader->experiment->meta;
    g_autoptr(Machine) machine = ck_machine(subpoint, meta);
    const char *machine_id = machine ? machine->id : "";
    Recording *recording = g_hash_table_lookup(reader->recordings, machine_id);

    if (recording)
        return recording;

    g_autofree char *cid = entry_cid(reader->experiment);
    RecordingHeader *header = header_new();
    ImportedFile *file = list_add(&header->imported, imported_file_new());
    file->format = g_strdup("CK");
    header->id = g_strdup("ck");
    header->started = g_strdup(json_text(json_get(meta, "added"), "iso_datetime"));
    header->machine = g_steal_pointer(&machine);
    recording = table_take_recording(reader->table, cid, header);
    recording->outcome = recording_outcome_new();
    g_hash_table_insert(reader->recordings, g_strdup(machine_id), recording);
    return recording;
}

/* Points with the same choices on the same machine are one variant. */
static TableVariant *variant_for(Reader *reader, const cJSON *subpoint, const char *point)
{
    const Recording *recording = recording_for(reader, subpoint);
    g_autoptr(cJSON) choices = ck_choices(subpoint);

    json_set_text(choices, "machine", recording_machine(recording)->id);

    g_autofree char *identity = uid_from_json(choices);
    TableVariant *variant = g_hash_table_lookup(reader->variants, identity);
    if (variant)
        return variant;

    VariantDescription *description = description_new();
    description->name = g_strdup(json_text_or(choices, "program", reader->experiment->name));
    description->choices = g_steal_pointer(&choices);
    description->point = g_strdup(point);
    description->identity = g_strdup(identity);
    ck_describe_setup(description, subpoint, reader->experiment->meta);
    JSON_EACH (key, json_get(subpoint, "choices_order")) {
        g_autofree char *name = cJSON_IsString(key) ? ck_choice_name(key->valuestring) : NULL;
        if (name)
            texts_add_unique(&reader->swept, name);
    }
    variant = table_take_variant(reader->table, recording, description);
    g_hash_table_insert(reader->variants, g_steal_pointer(&identity), variant);
    return variant;
}

static bool says_no(const cJSON *object, const char *key)
{
    g_autofree char *bool_key = g_strconcat(key, "_bool", NULL);

    return json_get(object, key) ? !json_yes(object, key)
                                 : cJSON_IsFalse(json_get(object, bool_key));
}

static char *reason_with(const char *what, const cJSON *stage)
{
    const char *detail = json_text(stage, "fail_reason");
    return g_strstrip(g_strconcat(what, text_is_empty(detail) ? NULL : ": ", detail, NULL));
}

/* Records from 2015 have no run_success, only a return code. */
static RowStatus status_of(const cJSON *compile, const cJSON *run, char **reason)
{
    if (says_no(compile, "compilation_success")) {
        *reason = reason_with("the compile failed", compile);
        return ROW_FAILED;
    }
    if (json_yes(run, "output_check_failed") || json_yes(run, "output_check_failed_bool")) {
        *reason = reason_with("the output was wrong", run);
        return ROW_WRONG_OUTPUT;
    }
    if (says_no(run, "run_success") ||
        (!json_get(run, "run_success") && !json_get(run, "run_success_bool") &&
         json_int(run, "return_code", 0) != 0)) {
        *reason = reason_with("the run failed", run);
        return strstr(*reason, "timed out") || strstr(*reason, "timeout") ? ROW_TIMEOUT
                                                                          : ROW_FAILED;
    }
    return ROW_OK;
}

/* Some programs' timer files quote their numbers. */
static void unquote_times(cJSON *run)
{
    for (cJSON *member = json_first(run), *next; member; member = next) {
        double value;
        next = member->next;
        if (member->string && strstr(member->string, "time") &&
            text_to_number(cJSON_GetStringValue(member), &value))
            json_set_number(run, member->string, value);
    }
}

/* The lists of calls that CK keeps in a run, as the metrics that ckx's own probes give. */
static void add_traces(TableVariant *variant, guint row, const cJSON *run)
{
    for (const Probe *const *each = probes; *each; each++) {
        const Probe *probe = *each;
        const cJSON *list = probe->read_ck ? json_get(run, probe->ck_key) : NULL;
        if (!list || !cJSON_IsArray(list))
            continue;

        g_autoptr(cJSON) metrics = cJSON_CreateObject();
        probe->read_ck(list, metrics);
        JSON_EACH (metric, metrics)
            columns_set(&variant->metrics, metric->string, row, json_value(metric));
    }
}

static void add_repetition(Table *table, TableVariant *variant, const char *point,
                           cJSON *repetition)
{
    g_autoptr(cJSON) compile = cJSON_DetachItemFromObjectCaseSensitive(repetition, "compile"),
                     run = cJSON_DetachItemFromObjectCaseSensitive(repetition, "run");
    g_autofree char *reason = NULL;
    RowStatus status = status_of(compile, run, &reason);

    if (!json_first(compile) && !json_first(run) && !json_first(repetition)) {
        status = ROW_FAILED;
        reason = g_strdup("CK recorded nothing for this run");
    }

    guint row = variant_add_row(variant, (Row){.recording = variant->recording,
                                               .point = table_intern(table, point),
                                               .reason = table_intern(table, reason),
                                               .round = (int)variant->rows->len,
                                               .status = status,
                                               .step = NAN});
    json_remove(run, "return_code");
    unquote_times(run);
    timer_add_to_row(table, variant, row, run);
    timer_add_to_row(table, variant, row, compile);
    add_traces(variant, row, run);
    /* The oldest records put their own keys straight into the repetition. */
    timer_add_to_row(table, variant, row, repetition);
}

static bool read_subpoint(Reader *reader, const char *name, const char *point, GError **err)
{
    g_autofree char *path = fs_join(reader->experiment->path, name);
    g_autoptr(cJSON) subpoint = json_read_object(path, err);
    cJSON *list = json_get(subpoint, "characteristics_list"),
          *lone = json_get(subpoint, "characteristics");

    if (!subpoint)
        return false;
    if (list ? !cJSON_IsArray(list) : !cJSON_IsObject(lone))
        return fail(err, "%s has no list \"characteristics_list\"", path);
    if (list && !json_first(list))
        return true;

    TableVariant *variant = variant_for(reader, subpoint, point);
    for (cJSON *repetition = list ? json_first(list) : lone; repetition;
         repetition = list ? repetition->next : NULL) {
        if (!cJSON_IsObject(repetition))
            return fail(err, "%s: an item of \"characteristics_list\" is not an object", path);

        size_t gaps = variant_gaps(variant);
        add_repetition(reader->table, variant, point, repetition);
        if (!table_count_gaps(reader->table, variant_gaps(variant) - gaps, err))
            return fail_in(err, "%s: ", path);
    }
    return true;
}

static const char *level_of(const TableVariant *variant, const char *key)
{
    return json_text_or(variant->choices, key, "");
}

/* How many variants the factors so far tell apart, with this choice as one more. */
static guint count_distinct(const Reader *reader, const char *key, bool with_factors)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    LIST_EACH (const TableVariant, variant, reader->table->variants) {
        GString *levels = g_string_new(NULL);
        if (with_factors)
            json_print_to(levels, variant->factors, JSON_COMPACT);
        g_hash_table_add(seen,
                         g_string_free(g_string_append(levels, level_of(variant, key)), false));
    }
    return g_hash_table_size(seen);
}

/* Returns how many variants the factors now tell apart. */
static guint add_factor(const Reader *reader, const char *key)
{
    LIST_EACH (TableVariant, variant, reader->table->variants)
        json_set_text(variant->factors, key, level_of(variant, key));
    return count_distinct(reader, key, true);
}

/*
 * What was swept is a factor if it differs. Any other choice is one only if it tells points
 * apart that nothing else does: most, like a temporary file's name, merely follow from the rest.
 */
static void choose_factors(const Reader *reader)
{
    g_autoptr(GHashTable) examined = g_hash_table_new(g_str_hash, g_str_equal);
    guint total = reader->table->variants->len, distinct = 1;

    LIST_EACH (const char, key, reader->swept) {
        if (count_distinct(reader, key, false) > 1)
            distinct = add_factor(reader, key);
    }
    for (guint i = 0; i < total && distinct < total; i++) {
        JSON_EACH (choice, table_variant(reader->table, i)->choices) {
            if (g_hash_table_add(examined, choice->string) &&
                count_distinct(reader, choice->string, true) > distinct)
                distinct = add_factor(reader, choice->string);
        }
    }
}

static int count_words(const char *text)
{
    int count = *text != '\0';

    for (; *text; text++)
        count += *text == ' ';
    return count;
}

static bool ever_ran(const TableVariant *variant)
{
    for (guint i = 0; i < variant->rows->len; i++) {
        if (row_counts(variant_row(variant, i)))
            return true;
    }
    return false;
}

/* UIDs are random, so the plainest variant that ran is put first, to be the baseline. */
static int plainest_first(const void *left, const void *right)
{
    const TableVariant *a = *(TableVariant *const *)left, *b = *(TableVariant *const *)right;
    int order = ever_ran(b) - ever_ran(a);

    JSON_EACH (factor, a->factors) {
        const char *mine = factor->valuestring, *theirs = json_text(b->factors, factor->string);
        order = order ? order : count_words(mine) - count_words(theirs);
        order = order ? order : level_compare(mine, theirs);
    }
    return order;
}

static void arrange(const Reader *reader)
{
    choose_factors(reader);
    LIST_EACH (TableVariant, variant, reader->table->variants) {
        g_autofree char *plain = variant->name;
        variant->name = variant_name(variant->factors, plain);
        json_remove(variant->choices, "machine");
    }
    g_ptr_array_sort(reader->table->variants, plainest_first);
}

bool ck_points_read(Table *table, Entry *experiment, GHashTable *derived, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list(experiment->path);
    g_autoptr(GHashTable) recordings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) swept = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {table, experiment, recordings, variants, swept};

    LIST_EACH (const char, name, names) {
        g_autofree char *point = point_of_subpoint(name);
        if (point && !g_hash_table_contains(derived, point) &&
            !read_subpoint(&reader, name, point, err))
            return false;
    }
    arrange(&reader);
    return true;
}
