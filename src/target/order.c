#include "target/order.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"
#include "record/experiment.h"
#include "record/journal.h"
#include "record/origin.h"

const char *order_id(const cJSON *order)
{
    return json_text(json_get(order, "header"), "id");
}

char *order_recording_dir(const cJSON *order, const char *place)
{
    return fs_join(place, RECORDINGS_DIR, order_id(order));
}

bool order_begin_recording(const cJSON *order, const char *place, const cJSON *header, bool ours,
                           GError **err)
{
    g_autofree char *dir = order_recording_dir(order, place), *parent = g_path_get_dirname(dir);
    g_autoptr(Scratch) draft = scratch_new(parent, err);
    g_autofree char *path = draft ? fs_join(draft, HEADER_FILE) : NULL;
    g_autoptr(Journal) journal = draft ? journal_open(draft, err) : NULL;

    return journal && json_write_file(path, header, JSON_INDENT, err) &&
           (!ours || origin_accept_recording(draft, err)) && fs_publish(draft, dir, err);
}

/* A point names files in the entry, so it is never a worker's to choose. */
static void stamp_variant(const cJSON *order, const cJSON *ordered, cJSON *variant)
{
    g_autoptr(cJSON) identity = json_from_words(WORDS(order_id(order), json_text(ordered, "name")));
    g_autofree char *point = uid_from_json(identity);

    json_set_text(variant, "point", point);
    json_set_copy(variant, "number", json_get(ordered, "number"));
    json_set_copy(variant, "factors", json_get(ordered, "factors"));
}

bool order_stamp(const cJSON *order, cJSON *header, GError **err)
{
    const cJSON *ordered = json_get(order, "variants"), *variants = json_get(header, "variants");

    if (json_int(header, "format", 0) != RECORD_FORMAT)
        return fail(err, "its recording is not of format %d", RECORD_FORMAT);
    if (!is_uid(json_text_or(json_get(header, "machine"), "id", "")))
        return fail(err, "its recording does not say which machine made it");
    if (!cJSON_IsArray(variants) || json_length(variants) != json_length(ordered))
        return fail(err, "its recording has %d variants instead of %d", json_length(variants),
                    json_length(ordered));
    ordered = json_first(ordered);
    JSON_EACH (variant, variants) {
        if (!text_equal(json_text(variant, "name"), json_text(ordered, "name")))
            return fail(err, "its recording lacks the variant %s", json_text(ordered, "name"));
        stamp_variant(order, ordered, variant);
        ordered = ordered->next;
    }
    json_remove(header, "imported");
    JSON_EACH (decided, json_get(order, "header"))
        json_set_copy(header, decided->string, decided);
    return true;
}
