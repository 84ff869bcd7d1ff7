#include "redact/filter_struct.h"

#include <string.h>

#include "base/json_parse.h"
#include "base/json_print.h"
#include "secret/secrets.h"

typedef struct {
    TextFilter *const *filters;
    bool changed;
    GError *error;
} Pass;

/* The piece is {KEY: VALUE} or {KEY: [ITEM]}. Returns its new form, or NULL if it stays. */
typedef cJSON *PieceEditor(cJSON *piece, Pass *pass);

/* Reading adds to the members that no row took, so the old ones must go first. */
static void read_back(const StructType *type, const cJSON *edited, void *object)
{
    for (const Field *field = type->fields; edited && field->member; field++) {
        if (field->kind == KIND_EXTRA)
            g_clear_pointer(&G_STRUCT_MEMBER(cJSON *, object, field->offset), cJSON_Delete);
    }
    struct_read_into(type, edited, object);
}

static void edit_items(const Field *field, GPtrArray *items, PieceEditor *edit, Pass *pass)
{
    LIST_EACH (void, item, items) {
        g_autoptr(cJSON) piece = cJSON_CreateObject();
        json_push(json_list_in(piece, field->key ? field->key : field->member),
                  struct_json(field->type, item));

        g_autoptr(cJSON) edited = edit(piece, pass);
        read_back(field->type, json_first(json_first(edited)), item);
    }
}

static void edit_pieces(const StructType *type, void *object, PieceEditor *edit, Pass *pass)
{
    for (const Field *field = type->fields; field->member; field++) {
        if (field->kind == KIND_LIST) {
            edit_items(field, G_STRUCT_MEMBER(GPtrArray *, object, field->offset), edit, pass);
            continue;
        }

        const StructType one = {.size = type->size, .fields = (const Field[]){*field, {0}}};
        g_autoptr(cJSON) piece = struct_json(&one, object), edited = edit(piece, pass);
        read_back(&one, edited, object);
    }
}

static cJSON *conceal_and_learn(cJSON *piece, Pass *pass)
{
    bool changed = conceal_record(secrets(), piece);

    filters_learn_json(pass->filters, FILE_RECORD, piece);
    pass->changed = pass->changed || changed;
    return changed ? json_copy(piece) : NULL;
}

void filters_learn_struct(TextFilter *const *filters, const StructType *type, void *object)
{
    Pass pass = {.filters = filters};

    edit_pieces(type, object, conceal_and_learn, &pass);
    if (pass.changed) /* for a secret that was found only after it had been passed */
        edit_pieces(type, object, conceal_and_learn, &pass);
}

static cJSON *apply(cJSON *piece, Pass *pass)
{
    g_autofree char *text = json_print(piece, JSON_COMPACT);
    g_autoptr(GString) changed =
        pass->error ? NULL : filters_apply(pass->filters, (Text){FILE_RECORD, text, strlen(text)});

    return changed ? json_parse(changed->str, changed->len, "the filtered results", &pass->error)
                   : NULL;
}

bool filters_apply_struct(TextFilter *const *filters, const StructType *type, void *object,
                          GError **err)
{
    Pass pass = {.filters = filters};

    edit_pieces(type, object, apply, &pass);
    if (pass.error)
        g_propagate_error(err, pass.error);
    return !pass.error;
}
