#include "base/fields.h"

#include <math.h>
#include <string.h>

#include "base/json_print.h"

#define EACH_FIELD(field, of) for (const Field *(field) = (of)->fields; (field)->member; (field)++)
#define MEMBER(T) (*(T *)((char *)object + field->offset))

static const char *key_of(const Field *field)
{
    return field->key ? field->key : field->member;
}

void **list_items(const GPtrArray *list)
{
    return list_length(list) ? list->pdata : NULL;
}

void **list_end(const GPtrArray *list)
{
    return list_length(list) ? list->pdata + list->len : NULL;
}

void *list_add(GPtrArray **list, void *item)
{
    if (!*list)
        *list = g_ptr_array_new();
    g_ptr_array_add(*list, item);
    return item;
}

void *list_find(const GPtrArray *list, const char *name)
{
    LIST_EACH (void, item, list)
        if (g_strcmp0(*(char **)item, name) == 0)
            return item;
    return NULL;
}

bool list_has_text(const GPtrArray *texts, const char *text)
{
    LIST_EACH (const char, item, texts)
        if (g_strcmp0(item, text) == 0)
            return true;
    return false;
}

GPtrArray *list_copy(const StructType *type, const GPtrArray *list)
{
    GPtrArray *copy = list ? g_ptr_array_new_full(list->len, type ? NULL : g_free) : NULL;

    LIST_EACH (void, item, list)
        g_ptr_array_add(copy, type ? struct_copy(type, item) : g_strdup(item));
    return copy;
}

void list_free(const StructType *type, GPtrArray *list)
{
    if (!list)
        return;
    g_ptr_array_set_free_func(list, NULL);
    LIST_EACH (void, item, list)
        struct_free(type, item);
    g_ptr_array_unref(list);
}

void struct_init(const StructType *type, void *object)
{
    memset(object, 0, type->size);
    EACH_FIELD (field, type) {
        if (field->kind == KIND_NUMBER)
            MEMBER(double) = NAN;
        else if (field->kind == KIND_INT || field->kind == KIND_ENUM)
            MEMBER(int) = field->initial;
        else if (field->kind == KIND_BOOL)
            MEMBER(bool) = field->initial;
        else if (field->kind == KIND_NESTED || field->kind == KIND_INLINE)
            struct_init(field->type, &MEMBER(char));
    }
}

void *struct_new(const StructType *type)
{
    void *object = g_malloc(type->size);

    struct_init(type, object);
    return object;
}

static bool is_pointer(FieldKind kind)
{
    return kind == KIND_TEXT || (kind >= KIND_WORDS && kind != KIND_NESTED && kind != KIND_INLINE);
}

static void clear_field(const Field *field, void *object)
{
    if (field->kind == KIND_NESTED || field->kind == KIND_INLINE)
        struct_clear(field->type, &MEMBER(char));
    if (!is_pointer(field->kind))
        return;

    void *value = g_steal_pointer(&MEMBER(void *));
    if (!value || field->borrowed)
        return;
    if (field->kind == KIND_TEXT) {
        g_free(value);
    } else if (field->kind == KIND_WORDS) {
        g_strfreev(value);
    } else if (field->kind == KIND_TEXTS) {
        g_ptr_array_set_free_func(value, g_free);
        g_ptr_array_unref(value);
    } else if (field->kind == KIND_NUMBERS) {
        g_array_unref(value);
    } else if (field->kind == KIND_STRUCT) {
        struct_free(field->type, value);
    } else if (field->kind == KIND_LIST || field->kind == KIND_MAP) {
        list_free(field->type, value);
    } else {
        cJSON_Delete(value);
    }
}

void struct_clear(const StructType *type, void *object)
{
    if (type->clear)
        type->clear(object);
    EACH_FIELD (field, type)
        clear_field(field, object);
}

void struct_free(const StructType *type, void *object)
{
    if (object)
        struct_clear(type, object);
    g_free(object);
}

static void *copy_value(const Field *field, void *value)
{
    if (field->kind == KIND_TEXT)
        return g_strdup(value);
    if (field->kind == KIND_WORDS)
        return g_strdupv(value);
    if (field->kind == KIND_NUMBERS)
        return g_array_copy(value);
    if (field->kind == KIND_STRUCT)
        return struct_copy(field->type, value);
    if (field->kind == KIND_JSON || field->kind == KIND_EXTRA)
        return json_copy(value);
    return list_copy(field->type, value);
}

static void copy_members(const StructType *type, void *object)
{
    EACH_FIELD (field, type) {
        if (field->kind == KIND_NESTED || field->kind == KIND_INLINE)
            copy_members(field->type, &MEMBER(char));
        else if (is_pointer(field->kind) && !field->borrowed && MEMBER(void *))
            MEMBER(void *) = copy_value(field, MEMBER(void *));
    }
}

void *struct_copy(const StructType *type, const void *object)
{
    void *copy = g_memdup2(object, type->size);

    if (copy)
        copy_members(type, copy);
    return copy;
}

static bool read_field(const Field *field, const cJSON *json, void *object);

static void *read_item(const Field *field, const cJSON *json)
{
    if (!field->bare)
        return field->type ? struct_read(field->type, json) : json_scalar_text(json);

    void *object = struct_new(field->type);
    read_field(field->type->fields + 1, json, object);
    return object;
}

/* NULL if the JSON is of another type. */
static void *read_items(const Field *field, const cJSON *json)
{
    if (field->kind == KIND_MAP ? !cJSON_IsObject(json) : !cJSON_IsArray(json))
        return NULL;
    if (field->kind == KIND_NUMBERS) {
        GArray *numbers = g_array_new(false, false, sizeof(double));
        JSON_EACH (item, json)
            g_array_append_vals(numbers, &(double){json_value(item)}, 1);
        return numbers;
    }

    GPtrArray *list = g_ptr_array_new();
    JSON_EACH (item, json) {
        void *object = read_item(field, item);
        if (field->kind == KIND_MAP) {
            const Field *name = field->type->fields;
            clear_field(name, object);
            *(char **)((char *)object + name->offset) =
                name->borrowed ? item->string : g_strdup(item->string);
        }
        if (object)
            g_ptr_array_add(list, object);
    }
    return list;
}

static void *read_pointer(const Field *field, const cJSON *json)
{
    switch (field->kind) {
    case KIND_TEXT:
        if (!cJSON_IsString(json))
            return NULL;
        return field->borrowed ? json->valuestring : g_strdup(json->valuestring);
    case KIND_WORDS:
        return cJSON_IsNull(json) || cJSON_IsObject(json) ? NULL : json_words(json);
    case KIND_JSON:
        return field->borrowed ? (void *)json : json_copy(json);
    case KIND_STRUCT:
        return cJSON_IsObject(json) ? struct_read(field->type, json) : NULL;
    default:
        return read_items(field, json);
    }
}

static Maybe read_maybe(const cJSON *json)
{
    const char *text = cJSON_GetStringValue(json);

    if (cJSON_IsTrue(json) || (text && g_ascii_strcasecmp(text, "yes") == 0))
        return MAYBE_YES;
    if (cJSON_IsFalse(json) || (text && (!*text || g_ascii_strcasecmp(text, "no") == 0)))
        return MAYBE_NO;
    return MAYBE_UNKNOWN;
}

static bool read_enum(const Field *field, const cJSON *json, void *object)
{
    for (int i = 0; cJSON_IsString(json) && field->names[i]; i++)
        if (strcmp(field->names[i], json->valuestring) == 0) {
            MEMBER(int) = i;
            return true;
        }
    return false;
}

/* False if the value is of another type. */
static bool read_field(const Field *field, const cJSON *json, void *object)
{
    double number = json_value(json);

    switch (field->kind) {
    case KIND_NUMBER:
        MEMBER(double) = number;
        return !isnan(number);
    case KIND_INT:
        if (!(fabs(number) <= G_MAXINT) || number != floor(number))
            return false;
        MEMBER(int) = (int)number;
        return true;
    case KIND_INT64:
        if (fabs(number) < 0x1p63)
            MEMBER(gint64) = (gint64)number;
        return fabs(number) < 0x1p63;
    case KIND_BOOL:
        if (read_maybe(json))
            MEMBER(bool) = read_maybe(json) == MAYBE_YES;
        return read_maybe(json) != MAYBE_UNKNOWN;
    case KIND_MAYBE:
        return (MEMBER(Maybe) = read_maybe(json)) != MAYBE_UNKNOWN;
    case KIND_ENUM:
        return read_enum(field, json, object);
    case KIND_NESTED:
        struct_read_into(field->type, json, &MEMBER(char));
        return cJSON_IsObject(json);
    default:
        clear_field(field, object);
        return (MEMBER(void *) = read_pointer(field, json)) != NULL;
    }
}

static bool read_member(const StructType *type, const cJSON *member, void *object)
{
    EACH_FIELD (field, type) {
        if (field->kind == KIND_INLINE) {
            if (read_member(field->type, member, &MEMBER(char)))
                return true;
        } else if (field->kind != KIND_EXTRA && *key_of(field) == *member->string &&
                   strcmp(key_of(field), member->string) == 0) {
            return read_field(field, member, object);
        }
    }
    return false;
}

static void keep_extra(const StructType *type, const cJSON *member, void *object)
{
    EACH_FIELD (field, type) {
        if (field->kind != KIND_EXTRA)
            continue;
        if (!MEMBER(cJSON *))
            MEMBER(cJSON *) = cJSON_CreateObject();
        json_set_new(MEMBER(cJSON *), member->string, json_copy(member));
    }
}

void struct_read_into(const StructType *type, const cJSON *json, void *object)
{
    JSON_EACH (member, cJSON_IsObject(json) ? json : NULL)
        if (!read_member(type, member, object))
            keep_extra(type, member, object);
}

void *struct_read(const StructType *type, const cJSON *json)
{
    void *object = struct_new(type);

    struct_read_into(type, json, object);
    return object;
}

static bool has_value(const Field *field, const void *object)
{
    if (field->kind == KIND_ENUM)
        return *field->names[MEMBER(int)];
    return !is_pointer(field->kind) || MEMBER(void *);
}

static bool is_initial(const Field *field, const void *object)
{
    switch (field->kind) {
    case KIND_NUMBER:
        return isnan(MEMBER(double));
    case KIND_INT:
    case KIND_ENUM:
        return MEMBER(int) == field->initial;
    case KIND_INT64:
        return !MEMBER(gint64);
    case KIND_BOOL:
        return MEMBER(bool) == field->initial;
    case KIND_MAYBE:
        return MEMBER(Maybe) == MAYBE_UNKNOWN;
    case KIND_WORDS:
        return !*MEMBER(GStrv);
    case KIND_NUMBERS:
        return !MEMBER(GArray *)->len;
    case KIND_TEXTS:
    case KIND_LIST:
    case KIND_MAP:
        return !MEMBER(GPtrArray *)->len;
    case KIND_JSON:
        return !json_first(MEMBER(cJSON *));
    default:
        return false;
    }
}

static bool is_written(const Field *field, const void *object)
{
    if (field->when && !field->when(object))
        return false;
    return has_value(field, object) ? !field->omit || !is_initial(field, object) : field->null;
}

static cJSON *number_json(double value)
{
    return isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull();
}

static void write_fields(cJSON *json, const Field *fields, const void *object);

static cJSON *field_json(const Field *field, const void *object);

static cJSON *items_json(const Field *field, const GPtrArray *list)
{
    cJSON *json = field->kind == KIND_MAP ? cJSON_CreateObject() : cJSON_CreateArray();

    LIST_EACH (const char, item, list) {
        if (field->kind == KIND_MAP) {
            const Field *name = field->type->fields;
            const char *key = *(char *const *)(const void *)(item + name->offset);
            if (field->bare)
                json_set_new(json, key, field_json(name + 1, item));
            else
                write_fields(json_set_new(json, key, cJSON_CreateObject()), name + 1, item);
        } else {
            json_push(json,
                      field->type ? struct_json(field->type, item) : cJSON_CreateString(item));
        }
    }
    return json;
}

static cJSON *numbers_json(const GArray *numbers)
{
    cJSON *json = cJSON_CreateArray();

    for (guint i = 0; i < numbers->len; i++)
        json_push(json, number_json(g_array_index(numbers, double, i)));
    return json;
}

static cJSON *field_json(const Field *field, const void *object)
{
    if (!has_value(field, object))
        return cJSON_CreateNull();
    switch (field->kind) {
    case KIND_TEXT:
        return cJSON_CreateString(MEMBER(char *));
    case KIND_NUMBER:
        return number_json(MEMBER(double));
    case KIND_INT:
        return number_json(MEMBER(int));
    case KIND_INT64:
        return number_json((double)MEMBER(gint64));
    case KIND_BOOL:
        return cJSON_CreateBool(MEMBER(bool));
    case KIND_MAYBE:
        return MEMBER(Maybe) ? cJSON_CreateBool(MEMBER(Maybe) == MAYBE_YES) : cJSON_CreateNull();
    case KIND_ENUM:
        return cJSON_CreateString(field->names[MEMBER(int)]);
    case KIND_WORDS:
        return json_from_words(MEMBER(const char *const *));
    case KIND_NUMBERS:
        return numbers_json(MEMBER(GArray *));
    case KIND_JSON:
        return json_copy(MEMBER(cJSON *));
    case KIND_STRUCT:
        return struct_json(field->type, MEMBER(void *));
    case KIND_NESTED:
        return struct_json(field->type, &MEMBER(char));
    default:
        return items_json(field, MEMBER(GPtrArray *));
    }
}

/* A row's value wins over an extra member of the same name. */
static void write_extra(cJSON *json, const cJSON *extra)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);

    JSON_EACH (member, json)
        g_hash_table_add(written, member->string);
    JSON_EACH (member, extra)
        if (g_hash_table_add(written, member->string))
            json_set_new(json, member->string, json_copy(member));
}

static void write_field(cJSON *json, const Field *field, const void *object)
{
    if (!is_written(field, object))
        return;
    if (field->kind == KIND_INLINE)
        write_fields(json, field->type->fields, &MEMBER(char));
    else if (field->kind == KIND_EXTRA)
        write_extra(json, MEMBER(cJSON *));
    else
        json_set_new(json, key_of(field), field_json(field, object));
}

static void write_fields(cJSON *json, const Field *fields, const void *object)
{
    for (const Field *field = fields; field->member; field++)
        write_field(json, field, object);
}

cJSON *struct_json(const StructType *type, const void *object)
{
    if (!object)
        return NULL;

    cJSON *json = cJSON_CreateObject();
    write_fields(json, type->fields, object);
    return json;
}

typedef struct {
    FILE *out;
    GString *text;
    bool started;
} Printer;

static void print_key(Printer *printer, const char *key)
{
    g_string_append(printer->text, printer->started ? ",\n  " : "\n  ");
    printer->started = true;
    json_print_text(printer->text, key);
    g_string_append(printer->text, ": ");
}

static void print_members(Printer *printer, const cJSON *members)
{
    JSON_EACH (member, members) {
        print_key(printer, member->string);
        json_print_nested(printer->text, member, 1);
    }
}

static void print_list(Printer *printer, const StructType *type, const GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++) {
        g_autoptr(cJSON) item = struct_json(type, list->pdata[i]);
        g_string_append(printer->text, i ? ",\n    " : "[\n    ");
        json_print_nested(printer->text, item, 2);
        fwrite(printer->text->str, 1, printer->text->len, printer->out);
        g_string_truncate(printer->text, 0);
    }
    g_string_append(printer->text, "\n  ]");
}

static void print_fields(Printer *printer, const StructType *type, const void *object)
{
    EACH_FIELD (field, type) {
        if (!is_written(field, object))
            continue;
        if (field->kind == KIND_INLINE) {
            print_fields(printer, field->type, &MEMBER(char));
        } else if (field->kind == KIND_LIST && list_length(MEMBER(GPtrArray *))) {
            print_key(printer, key_of(field));
            print_list(printer, field->type, MEMBER(GPtrArray *));
        } else {
            g_autoptr(cJSON) members = cJSON_CreateObject();
            write_field(members, field, object);
            print_members(printer, members);
        }
    }
}

void struct_print(FILE *out, const cJSON *before, const StructType *type, const void *object,
                  const cJSON *after)
{
    g_autoptr(GString) text = g_string_new("{");
    Printer printer = {out, text, false};

    print_members(&printer, before);
    print_fields(&printer, type, object);
    print_members(&printer, after);
    g_string_append(text, printer.started ? "\n}\n" : "}\n");
    fwrite(text->str, 1, text->len, out);
}
