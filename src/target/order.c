#include "target/order.h"

#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/json_print.h"
#include "base/text.h"
#include "record/journal.h"
#include "record/origin.h"
#include "record/recording.h"

static const StructType shard_variant_type =
    STRUCT_TYPE(ShardVariant, {FIELD(ShardVariant, number)}, {FIELD(ShardVariant, name)},
                {FIELD(ShardVariant, factors)});

static const StructType shard_question_type =
    STRUCT_TYPE(ShardQuestion, {FIELD(ShardQuestion, by)}, {FIELD(ShardQuestion, baseline)},
                {FIELD(ShardQuestion, candidates)});

const StructType shard_type =
    STRUCT_TYPE(Shard, {FIELD_NESTED(Shard, ask, shard_question_type)},
                {FIELD_LIST(Shard, variants, shard_variant_type)}, {FIELD(Shard, target)});

const StructType order_type = STRUCT_TYPE(
    Order, {FIELD_INLINE(Order, shard, shard_type)}, {FIELD_STRUCT(Order, header, header_type)},
    {FIELD(Order, remote)}, {FIELD(Order, partial)}, {FIELD(Order, jobs)},
    {FIELD(Order, force), .omit = true}, {FIELD(Order, once), .omit = true});

const char *order_variant_name(const Order *order, int index)
{
    const GPtrArray *variants = order->shard.variants;
    return (guint)index < list_length(variants) ? ((ShardVariant *)variants->pdata[index])->name
                                                : NULL;
}

char *order_recording_dir(const Order *order, const char *place)
{
    return fs_join(place, RECORDINGS_DIR, order->header->id);
}

bool order_begin_recording(const Order *order, const char *place, const RecordingHeader *header,
                           bool ours, GError **err)
{
    g_autofree char *dir = order_recording_dir(order, place), *parent = g_path_get_dirname(dir);
    g_autoptr(Scratch) draft = scratch_new(parent, err);
    g_autofree char *path = draft ? fs_join(draft, HEADER_FILE) : NULL;
    g_autoptr(Journal) journal = draft ? journal_open(draft, err) : NULL;
    g_autoptr(cJSON) json = header_json(header);

    return journal && json_write_file(path, json, JSON_INDENT, err) &&
           (!ours || origin_accept_recording(draft, err)) && fs_publish(draft, dir, err);
}

/* A point names files in the entry, so it is never a worker's to choose. */
static void stamp_variant(const Order *order, const ShardVariant *ordered,
                          VariantDescription *variant)
{
    g_autoptr(cJSON) identity = json_from_words(WORDS(order->header->id, ordered->name));

    g_free(variant->point);
    cJSON_Delete(variant->factors);
    variant->point = uid_from_json(identity);
    variant->number = ordered->number;
    variant->factors = json_copy(ordered->factors);
}

bool order_stamp(const Order *order, RecordingHeader *header, GError **err)
{
    guint count = list_length(order->shard.variants);
    g_autoptr(cJSON) decided = header_json(order->header);

    if (header->format != RECORD_FORMAT)
        return fail(err, "its recording is not of format %d", RECORD_FORMAT);
    if (!header->machine || !header->machine->id || !is_uid(header->machine->id))
        return fail(err, "its recording does not say which machine made it");
    if (!header->variants || header->variants->len != count)
        return fail(err, "its recording has %u variants instead of %u",
                    list_length(header->variants), count);
    for (guint i = 0; i < count; i++) {
        const ShardVariant *ordered = order->shard.variants->pdata[i];
        VariantDescription *variant = header->variants->pdata[i];
        if (!text_equal(variant->name, ordered->name))
            return fail(err, "its recording lacks the variant %s", ordered->name);
        stamp_variant(order, ordered, variant);
    }
    list_free(&imported_file_type, g_steal_pointer(&header->imported));
    json_remove(header->extra, "imported"); /* where it is if it is not a list */
    struct_read_into(&header_type, decided, header);
    return true;
}
