/* Turns each row of calls.def into a preloadable symbol and an entry of the loader layer. */
#include "probe/opencl/tracer/disguise.h"
#include "probe/opencl/tracer/notes.h"
#include "probe/opencl/tracer/queues.h"

#include <string.h>

typedef void(CL_CALLBACK *ContextNotify)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *ProgramNotify)(cl_program, void *);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and statements
// clang-format off

/* Parameters that many calls share. */
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *event_wait_list, cl_event *event
#define EVENTS wait_count, event_wait_list, event
#define RECTANGLE_PARAMETERS                                                                      \
    const size_t *origin_a, const size_t *origin_b, const size_t *region,                         \
    size_t row_a, size_t slice_a, size_t row_b, size_t slice_b
#define RECTANGLE origin_a, origin_b, region, row_a, slice_a, row_b, slice_b

/* Notes. They run once the call has returned, and see its parameters, `result` and `status`. */
#define NUMBER_AS(field, value) note_number(stream, FIELD_##field, value);
#define POINTER_AS(field, value) NUMBER_AS(field, (uintptr_t)(value))
#define NUMBER(name) NUMBER_AS(name, name)
#define POINTER(name) POINTER_AS(name, name)
#define TEXT(name) note_text(stream, FIELD_##name, name);
#define HANDLES(name, count) note_handles(stream, FIELD_##name, name, count);
#define ON_SUCCESS(action) if (status == CL_SUCCESS) { action; }
#define MADE(field) POINTER_AS(field, result) POINTER_AS(errcode_ret, given_errcode_ret)
#define WAITS(flag) NUMBER_AS(blocking, flag) collect |= (flag);
#define MOVED(count) ON_SUCCESS(note_number(stream, FIELD_bytes, count))
#define SPAN POINTER(buffer) NUMBER(offset) NUMBER(size) MOVED(size)
#define BOX POINTER(buffer) MOVED(region_volume(region))
#define PIXELS POINTER_AS(buffer, image) MOVED(region_volume(region) * image_pixel_bytes(image))
#define NEW_MEMORY(count)                                                                         \
    POINTER(context) NUMBER(flags) POINTER(host_ptr) MADE(buffer)                                 \
    if (flags & CL_MEM_COPY_HOST_PTR) { MOVED(count) }
#define NEW_BUFFER NUMBER(size) NEW_MEMORY(size)
#define NEW_IMAGE NEW_MEMORY(memory_object_bytes(result))
#define BUILD HANDLES(device_list, count) TEXT(options) POINTER(pfn_notify) POINTER(user_data)
#define LAUNCH POINTER(kernel) note_kernel_name(stream, kernel, status);
#define WORK(name)                                                                                \
    if (status != CL_INVALID_WORK_DIMENSION && dimensions <= 3)                                   \
        note_sizes(stream, FIELD_##name, name, dimensions);

/* The steps that kinds are made of. */
#define LIST(...) __VA_ARGS__
#define PLAINLY(name, arguments) next arguments
#define IN_DISGUISE(name, arguments) disguised_##name(next, LIST arguments)
#define FOR_STATUS(type, call)                                                                    \
    type result = call;                                                                           \
    cl_int status = result;                                                                       \
    stream_return(stream, status);
#define FOR_OBJECT(type, call)                                                                    \
    cl_int own_status = CL_SUCCESS, *given_errcode_ret = errcode_ret;                             \
    errcode_ret = given_errcode_ret ? given_errcode_ret : &own_status;                            \
    type result = call;                                                                           \
    cl_int status = *errcode_ret;                                                                 \
    stream_return(stream, status);
#define WITH_EVENT(steps)                                                                         \
    cl_event own_event = NULL, *given_event = event;                                              \
    event = given_event ? given_event : &own_event;                                               \
    steps                                                                                         \
    POINTER(queue) HANDLES(event_wait_list, wait_count) POINTER_AS(event, given_event)            \
    if (status == CL_SUCCESS && *event)                                                           \
        collect = queues_watch(stream, queue, *event, given_event != NULL);

/* Kinds: how a call is made, and what it returns when the system lacks it. */
#define RUN_STATUS(type, name, arguments) FOR_STATUS(type, PLAINLY(name, arguments))
#define RUN_OBJECT(type, name, arguments) FOR_OBJECT(type, PLAINLY(name, arguments))
#define RUN_DISGUISED(type, name, arguments) FOR_STATUS(type, IN_DISGUISE(name, arguments))
#define RUN_DISGUISED_OBJECT(type, name, arguments) FOR_OBJECT(type, IN_DISGUISE(name, arguments))
#define RUN_COMMAND(type, name, arguments) WITH_EVENT(RUN_STATUS(type, name, arguments))
#define RUN_MAPPING(type, name, arguments) WITH_EVENT(RUN_OBJECT(type, name, arguments))
#define RUN_RELEASE(type, name, arguments) RUN_STATUS(type, name, arguments) collect = true;
#define RUN_ADDRESS(type, name, arguments)                                                        \
    type result = next arguments;                                                                 \
    stream_return(stream, CL_SUCCESS);
#define RUN_VOID(type, name, arguments)                                                           \
    next arguments;                                                                               \
    stream_return(stream, CL_SUCCESS);

#define MISSING_STATUS CL_INVALID_OPERATION
#define MISSING_OBJECT (errcode_ret ? *errcode_ret = CL_INVALID_OPERATION : 0, NULL)
#define MISSING_DISGUISED MISSING_STATUS
#define MISSING_DISGUISED_OBJECT MISSING_OBJECT
#define MISSING_COMMAND MISSING_STATUS
#define MISSING_MAPPING MISSING_OBJECT
#define MISSING_RELEASE MISSING_STATUS
#define MISSING_ADDRESS NULL
#define MISSING_VOID

/* Only a call of kind VOID has no `result` to return. */
#define SECOND(first, second, ...) second
#define PICK_SECOND(...) SECOND(__VA_ARGS__)
#define NO_RESULT_VOID ,
#define RESULT(kind) PICK_SECOND(NO_RESULT_##kind, result, )

#define RECORD(kind, type, name, arguments, notes, mark)                                          \
    Stream *stream = stream_begin_call(thread, ID_##name);                                        \
    if (!stream)                                                                                  \
        return next arguments;                                                                    \
    bool collect = false;                                                                         \
    CallId outer_call = thread->preloaded_call;                                                   \
    thread->preloaded_call = mark;                                                                \
    RUN_##kind(type, name, arguments)                                                             \
    thread->preloaded_call = outer_call;                                                          \
    notes                                                                                         \
    stream_end_call(thread, stream);                                                              \
    if (collect)                                                                                  \
        queues_collect();                                                                         \
    return RESULT(kind);

#define CALL(kind, type, name, parameters, arguments, notes)                                      \
    CL_API_ENTRY type CL_API_CALL name parameters                                                 \
    {                                                                                             \
        NEXT(name) = HIDDEN_FUNCTION(name);                                                       \
        if (!next)                                                                                \
            return MISSING_##kind;                                                                \
        Thread *thread = this_thread();                                                           \
        RECORD(kind, type, name, arguments, notes, ID_##name)                                     \
    }                                                                                             \
    static type CL_API_CALL layer_##name parameters                                               \
    {                                                                                             \
        NEXT(name) = below_layer.name;                                                            \
        Thread *thread = this_thread();                                                           \
        if (thread->preloaded_call == ID_##name)                                                  \
            return next arguments;                                                                \
        RECORD(kind, type, name, arguments, notes, ID_NONE)                                       \
    }
#include "probe/opencl/tracer/calls.def"
#undef CALL

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

CL_API_ENTRY cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                               void *param_value, size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clInitLayer(cl_uint num_entries,
                                            const cl_icd_dispatch *target_dispatch,
                                            cl_uint *num_entries_ret,
                                            const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch layer;
    static bool initialised;
    const cl_uint known = sizeof layer / sizeof(void *);

    /* Listed twice in OPENCL_LAYERS, the layer would otherwise call itself for ever. */
    if (initialised || !target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    initialised = true;

    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&below_layer, target_dispatch, *num_entries_ret * sizeof(void *));
    layer = below_layer;
#define CALL(kind, type, name, parameters, arguments, notes)                                       \
    layer.name = below_layer.name ? layer_##name : NULL;
#include "probe/opencl/tracer/calls.def"
#undef CALL
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
