#include "base/hand_written.h"

static void add_rows(const StructType *type, GArray *rows)
{
    for (const Field *field = type->fields; field->member; field++) {
        SchemaRow row = {field->key ? field->key : field->member, (Shape)field->shape};
        if (field->kind == KIND_INLINE)
            add_rows(field->type, rows);
        else if (row.shape)
            g_array_append_val(rows, row);
    }
}

bool struct_check(const StructType *type, const cJSON *json, bool closed, const char *place,
                  GError **err)
{
    g_autoptr(GArray) rows = g_array_new(true, true, sizeof(SchemaRow));

    add_rows(type, rows);
    return schema_check(json, &g_array_index(rows, SchemaRow, 0), closed, place, err);
}

static void fill_words(const StructType *type, void *object)
{
    for (const Field *field = type->fields; field->member; field++) {
        void *member = (char *)object + field->offset;
        if (field->kind == KIND_WORDS && !*(GStrv *)member)
            *(GStrv *)member = g_new0(char *, 1);
        if (field->kind == KIND_NESTED || field->kind == KIND_INLINE)
            fill_words(field->type, member);
        LIST_EACH (void, item, field->kind == KIND_MAP ? *(GPtrArray **)member : NULL)
            fill_words(field->type, item);
    }
}

void *struct_read_whole(const StructType *type, const cJSON *json)
{
    void *object = struct_read(type, json);

    fill_words(type, object);
    return object;
}
