/* From a prototxt tree to one phase's layers, with the older forms brought up to date. */
#include "net/model.h"

#include "base/util.h"
#include "format/fields.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LAYERS = 20000, MAX_STAGES = 64 };

#define PHASES "TRAIN TEST"

typedef struct {
    CaffePhase phase;
    int level;
    const char *stages[MAX_STAGES];
    int stage_count;
} State;

static const struct {
    const char *v1, *number, *current;
} v1_types[] = {
    {"ACCURACY", "1", "Accuracy"},
    {"CONCAT", "3", "Concat"},
    {"CONVOLUTION", "4", "Convolution"},
    {"DATA", "5", "Data"},
    {"DROPOUT", "6", "Dropout"},
    {"FLATTEN", "8", "Flatten"},
    {"INNER_PRODUCT", "14", "InnerProduct"},
    {"LRN", "15", "LRN"},
    {"POOLING", "17", "Pooling"},
    {"RELU", "18", "ReLU"},
    {"SIGMOID", "19", "Sigmoid"},
    {"SOFTMAX", "20", "Softmax"},
    {"SOFTMAX_LOSS", "21", "SoftmaxWithLoss"},
    {"SPLIT", "22", "Split"},
    {"TANH", "23", "TanH"},
    {"ELTWISE", "25", "Eltwise"},
};

static const char *read_type(const Field *layer, CaffeError *err)
{
    const Field *type = field_only(layer, "type", err);
    if (!type || !type->value) {
        caffe_fail(err, "line %d: it has no type", layer->line);
        return "";
    }
    if (!strcmp(layer->name, "layer"))
        return as_text(type, "", err);
    for (int i = 0; i < COUNT_OF(v1_types); i++)
        if (!strcmp(type->value, v1_types[i].v1) || !strcmp(type->value, v1_types[i].number))
            return v1_types[i].current;
    return type->value;
}

static bool read_state(const Field *root, State *state, CaffeError *err)
{
    const Field *message = get_message(root, "state", err);
    fields_check(message, "phase level stage", err);
    state->level = get_int(message, "level", 0, INT_MIN, INT_MAX, err);
    for (const Field *stage = field_first(message, "stage"); stage; stage = field_next(stage)) {
        if (state->stage_count == MAX_STAGES)
            return caffe_fail(err, "line %d: more than the limit of %d stages", stage->line,
                              MAX_STAGES);
        state->stages[state->stage_count++] = as_text(stage, "", err);
    }
    return !err->status;
}

/* Whether the state has every stage that the rule lists under `name`, or none of them. */
static bool stages_are(bool present, const State *state, const Field *rule, const char *name,
                       CaffeError *err)
{
    for (const Field *stage = field_first(rule, name); stage; stage = field_next(stage)) {
        bool found = false;
        for (int i = 0; i < state->stage_count; i++)
            found |= !strcmp(state->stages[i], as_text(stage, "", err));
        if (found != present)
            return false;
    }
    return true;
}

static bool meets_rule(const State *state, const Field *rule, CaffeError *err)
{
    return fields_check(rule, "phase min_level max_level stage not_stage", err) &&
           get_enum(rule, "phase", PHASES, (int)state->phase, err) == (int)state->phase &&
           state->level >= get_int(rule, "min_level", INT_MIN, INT_MIN, INT_MAX, err) &&
           state->level <= get_int(rule, "max_level", INT_MAX, INT_MIN, INT_MAX, err) &&
           stages_are(true, state, rule, "stage", err) &&
           stages_are(false, state, rule, "not_stage", err);
}

static bool is_included(const State *state, const Field *layer, CaffeError *err)
{
    const Field *include = field_first(layer, "include"), *exclude = field_first(layer, "exclude");
    if (include && exclude)
        return caffe_fail(err, "line %d: it has both include and exclude rules", exclude->line);

    bool met = false;
    for (const Field *rule = include ? include : exclude; rule; rule = field_next(rule))
        met |= meets_rule(state, as_message(rule, err), err);
    return include ? met : !met;
}

static bool add_layer(CaffeModel *model, const State *state, const Field *layer, CaffeError *err)
{
    if (!as_message(layer, err))
        return false;
    if (field_first(layer, "layer"))
        return caffe_fail(err,
                          "line %d: the V0 syntax is not supported; convert the file with "
                          "Caffe's upgrade_net_proto_text",
                          layer->line);

    LayerDefinition definition = {.name = get_text(layer, "name", "", err), .message = layer};
    definition.type = read_type(layer, err);
    if (is_included(state, layer, err))
        model->layers[model->layer_count++] = definition;
    return !err->status || caffe_prefix_error(err, "layer '%s': ", definition.name);
}

/* Puts a copy of `source` under another name at *tail, and returns the list's new tail. */
static Field **append_renamed(Arena *arena, Field **tail, const Field *source, const char *name)
{
    *tail = arena_alloc(arena, 1, sizeof **tail);
    **tail = *source;
    (*tail)->name = name;
    (*tail)->next = NULL;
    return &(*tail)->next;
}

/* The shapes of top-level inputs: one input_shape, or four input_dim, for each. */
static Field *upgrade_input_shapes(Arena *arena, const Field *root)
{
    Field *shapes = NULL, **tail = &shapes;
    for (const Field *shape = field_first(root, "input_shape"); shape; shape = field_next(shape))
        tail = append_renamed(arena, tail, shape, "shape");

    for (const Field *dim = field_first(root, "input_dim"); dim;) {
        Field shape = {.line = dim->line}, **dims = &shape.children;
        for (int axis = 0; axis < 4 && dim; axis++, dim = field_next(dim))
            dims = append_renamed(arena, dims, dim, "dim");
        tail = append_renamed(arena, tail, &shape, "shape");
    }
    return shapes;
}

/* As Caffe does, turns top-level inputs into an Input layer named "input". */
static bool upgrade_inputs(CaffeModel *model, const Field *root, CaffeError *err)
{
    const Field *input = field_first(root, "input");
    int inputs = field_count(root, "input");
    if (4 * inputs != 4 * field_count(root, "input_shape") + field_count(root, "input_dim"))
        return caffe_fail(err, "line %d: each 'input' needs one input_shape or four input_dim",
                          input ? input->line : 1);
    if (!input)
        return true;

    Field *layer = arena_alloc(&model->arena, 1, sizeof *layer), **tail = &layer->children;
    Field param = {.line = input->line, .children = upgrade_input_shapes(&model->arena, root)};
    layer->name = "layer";
    layer->line = input->line;
    for (; input; input = field_next(input))
        tail = append_renamed(&model->arena, tail, input, "top");
    append_renamed(&model->arena, tail, &param, "input_param");
    model->layers[model->layer_count++] = (LayerDefinition){"input", "Input", layer};
    return true;
}

static bool read_net(CaffeModel *model, const Field *root, CaffeError *err)
{
    State state = {.phase = model->phase};
    fields_check(
        root, "name input input_shape input_dim force_backward state debug_info layer layers", err);
    model->name = get_text(root, "name", "", err);
    if (!read_state(root, &state, err))
        return false;

    const Field *current = field_first(root, "layer"), *v1 = field_first(root, "layers");
    if (current && v1)
        return caffe_fail(err, "line %d: 'layer' and the older 'layers' cannot be mixed",
                          max_int(current->line, v1->line));
    int count = field_count(root, current ? "layer" : "layers");
    if (count < 1 || count > MAX_LAYERS)
        return caffe_fail(err, "it has %d layers, outside the limit of 1 to %d", count, MAX_LAYERS);

    model->layers = arena_alloc(&model->arena, (size_t)count + 1, sizeof *model->layers);
    if (!upgrade_inputs(model, root, err))
        return false;
    for (const Field *layer = current ? current : v1; layer; layer = field_next(layer))
        if (!add_layer(model, &state, layer, err))
            return false;
    return true;
}

CaffeModel *caffe_model_read(const char *path, CaffePhase phase, CaffeError *err)
{
    CaffeModel *model = checked_calloc(1, sizeof *model);
    size_t path_size = strlen(path) + 1;
    model->path = memcpy(arena_alloc(&model->arena, path_size, 1), path, path_size);
    model->phase = phase;

    const Field *root = prototxt_read(path, &model->arena, err);
    if (root && read_net(model, root, err))
        return model;
    caffe_prefix_error(err, "%s: ", path);
    caffe_model_free(model);
    return NULL;
}

void caffe_model_free(CaffeModel *model)
{
    if (model)
        arena_clear(&model->arena);
    free(model);
}

const char *caffe_model_name(const CaffeModel *model)
{
    return model->name;
}

int caffe_model_layer_count(const CaffeModel *model)
{
    return model->layer_count;
}

const char *caffe_model_layer_name(const CaffeModel *model, int layer)
{
    return model->layers[layer].name;
}

const char *caffe_model_layer_type(const CaffeModel *model, int layer)
{
    return model->layers[layer].type;
}
