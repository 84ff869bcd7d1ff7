#include "record/point_files.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "ck/flat.h"
#include "record/traces.h"

typedef struct {
    const char *entry_dir;
    const TableVariant *variant;
    guint next_row, repetitions, failures;
    GString *list; /* the text of characteristics_list */
    FlatStatistics *statistics;
} Point;

static void point_clear(void *data)
{
    Point *point = data;

    g_string_free(point->list, true);
    flat_statistics_free(point->statistics);
}

static void set_success(cJSON *object, const char *key, bool success)
{
    g_autofree char *bool_key = g_strconcat(key, "_bool", NULL);

    json_set_text(object, key, success ? "yes" : "no");
    json_set_bool(object, bool_key, success);
}

/* CK averages whatever has a number, so a failed run is given none. */
static cJSON *repetition_of(const Run *run, const Row *row, const TableVariant *variant)
{
    const CompileResult *compile = variant->description->compile;
    cJSON *repetition = cJSON_CreateObject();

    json_set(repetition, "compile", compile ? compile_result_json(compile) : cJSON_CreateObject());

    cJSON *ran = json_object_in(repetition, "run");
    if (row->status == ROW_OK) {
        json_merge(ran, run->timer);
        json_merge(ran, run->metrics);
        if (!run->repeat)
            json_set_copy(ran, "total_execution_time", json_get(ran, "execution_time"));
        json_set_number(ran, "repeat", run->repeat ? run->repeat : 1);
    }
    set_success(ran, "run_success", row->status == ROW_OK);
    if (run->return_code != NO_NUMBER)
        json_set_number(ran, "return_code", run->return_code);
    json_set_text(ran, "fail_reason", row->reason);
    return repetition;
}

static bool add_run(const Run *run, void *data, GError **err)
{
    if (run->amends)
        return true;

    Point *point = &g_array_index((GArray *)data, Point, run->variant);
    const Row *row = variant_row(point->variant, point->next_row++);
    if (row->warmup)
        return true;

    g_autoptr(cJSON) repetition = repetition_of(run, row, point->variant);
    g_string_append(point->list, point->repetitions++ ? ",\n    " : "\n    ");
    flat_each(repetition, "##characteristics", flat_statistics_add, point->statistics);
    if (!traces_add_to_ck_run(json_get(repetition, "run"), point->entry_dir, row, err))
        return false;
    json_print_to(point->list, repetition, JSON_COMPACT);
    point->failures += row->status != ROW_OK;
    return true;
}

static void describe_choices(cJSON *document, const TableVariant *variant)
{
    cJSON *choices = json_object_in(document, "choices"),
          *order = json_list_in(document, "choices_order");

    json_set_text(choices, "module_uoa", "program");
    json_object_in(choices, "env");
    for (const cJSON *const *map = (const cJSON *const[]){variant->factors, variant->choices, NULL};
         *map; map++) {
        JSON_EACH (choice, *map) {
            const char *variable = text_after(choice->string, "env.");
            const char *key = text_equal(choice->string, "program") ? "data_uoa" : choice->string;
            json_set_copy(variable ? json_get(choices, "env") : choices, variable ? variable : key,
                          choice);
        }
    }
    JSON_EACH (factor, variant->factors) {
        const char *variable = text_after(factor->string, "env.");
        json_push_format(order, "##choices#%s%s", variable ? "env#" : "",
                         variable ? variable : factor->string);
    }
}

static cJSON *describe_point(const Point *point)
{
    const VariantDescription *description = point->variant->description;
    const RecordingHeader *header = point->variant->recording->header;
    const RecordedDependency *compiler = list_find(description->dependencies, "compiler");
    cJSON *document = cJSON_CreateObject();

    describe_choices(document, point->variant);

    cJSON *features = json_object_in(document, "features");
    json_set_number(features, "statistical_repetitions", point->repetitions);
    if (header->machine)
        json_set(features, "platform", machine_json(header->machine));
    if (description->device)
        json_set(features, "gpgpu", device_json(description->device));
    json_set_text(features, "recording", header->id);
    if (compiler && compiler->version)
        json_set_text(json_object_in(features, "compiler_version"), "str", compiler->version);
    return document;
}

static bool write_derived(const char *dir, const char *name, const cJSON *document, GError **err)
{
    g_autofree char *path = fs_join(dir, name);
    g_autoptr(GString) text = g_string_new(NULL);

    json_print_to(text, document, JSON_INDENT | JSON_SORTED);
    g_string_append_c(text, '\n');
    return fs_write(path, text->str, text->len, FS_DERIVED, err);
}

char *point_file_name(const char *point, const char *kind)
{
    return g_strdup_printf("ckp-%s.%s.json", point, kind);
}

static bool write_point_file(const char *dir, const Point *point, const char *kind,
                             const cJSON *document, GError **err)
{
    g_autofree char *name = point_file_name(variant_point(point->variant), kind);
    return write_derived(dir, name, document, err);
}

static void copy_scalar(const char *key, const cJSON *scalar, void *flat)
{
    json_set_new(flat, key, json_copy(scalar));
}

static bool write_point(const char *dir, Point *point, GError **err)
{
    g_autoptr(cJSON) document = describe_point(point);
    g_autoptr(cJSON) flat_features = cJSON_CreateObject(), state = cJSON_CreateObject();

    if (!is_uid(variant_point(point->variant)))
        return fail(err, "%s: a variant's \"point\" is not a UID", dir);
    flat_each(json_get(document, "choices"), "##choices", copy_scalar, flat_features);
    flat_each(json_get(document, "features"), "##features", copy_scalar, flat_features);
    JSON_EACH (feature, flat_features)
        flat_statistics_add(feature->string, feature, point->statistics);
    set_success(state, "fail", point->failures > 0);
    json_set_number(state, "repetitions", point->repetitions);
    flat_each(state, "##pipeline_state", flat_statistics_add, point->statistics);

    g_autoptr(cJSON) statistics = flat_statistics_json(point->statistics),
                     features = json_copy(document);
    g_string_append(g_string_prepend_c(point->list, '['), "\n  ]");
    json_set(document, "characteristics_list", cJSON_CreateRaw(point->list->str));
    json_set_number(features, "sub_points", 1);
    return write_point_file(dir, point, "0001", document, err) &&
           write_point_file(dir, point, "features", features, err) &&
           write_point_file(dir, point, "features_flat", flat_features, err) &&
           write_point_file(dir, point, "flat", statistics, err);
}

/* Written once, and the same for everybody, so that two people's recordings merge. */
static bool write_pipeline(const char *dir, GError **err)
{
    g_autofree char *path = fs_join(dir, "pipeline.json");
    g_autoptr(cJSON) pipeline = cJSON_CreateObject();

    for (const char *const *key =
             WORDS("choices", "choices_desc", "features", "dependencies", "state");
         *key; key++)
        json_object_in(pipeline, *key);
    json_set_text(pipeline, "ready", "yes");
    json_set_text(pipeline, "fail", "no");
    return fs_exists(path) || write_derived(dir, "pipeline.json", pipeline, err);
}

bool points_derive_into(const char *dir, const char *entry_dir, const char *recording_dir,
                        const JournalTarget *target, GError **err)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(Point));

    g_array_set_clear_func(points, point_clear);
    for (guint i = 0; i < target->variant_count; i++) {
        Point point = {.entry_dir = entry_dir,
                       .variant = target->table->variants->pdata[target->first_variant + i],
                       .list = g_string_new(NULL),
                       .statistics = flat_statistics_new()};
        g_array_append_val(points, point);
    }
    if (!journal_each(recording_dir, add_run, points, err))
        return false;
    for (guint i = 0; i < points->len; i++) {
        Point *point = &g_array_index(points, Point, i);
        if (point->repetitions && !write_point(dir, point, err))
            return false;
    }
    return write_pipeline(dir, err);
}

/* They are synced together, which costs less than one by one where there are many. */
bool points_derive(const char *entry_dir, const char *recording_dir, const JournalTarget *target,
                   GError **err)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);

    if (!points_derive_into(entry_dir, entry_dir, recording_dir, target, err))
        return false;
    if (fs_is_in_draft(entry_dir))
        return true;
    g_ptr_array_add(written, g_strdup(entry_dir));
    g_ptr_array_add(written, fs_join(entry_dir, "pipeline.json"));
    for (guint i = 0; i < target->variant_count; i++) {
        const TableVariant *variant = target->table->variants->pdata[target->first_variant + i];
        for (const char *const *kind = POINT_FILE_KINDS; *kind; kind++) {
            g_autofree char *name = point_file_name(variant_point(variant), *kind);
            g_autofree char *path = fs_join(entry_dir, name);
            if (fs_exists(path))
                g_ptr_array_add(written, g_steal_pointer(&path));
        }
    }
    return fs_sync_all(written, entry_dir, err);
}
