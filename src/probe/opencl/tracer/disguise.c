#include "probe/opencl/tracer/disguise.h"

#include "probe/opencl/tracer/queues.h"

#include <string.h>

#define PROFILING ((cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE)

cl_command_queue_properties queue_flags_in(const cl_queue_properties *list)
{
    for (; list && list[0]; list += 2)
        if (list[0] == CL_QUEUE_PROPERTIES)
            return list[1];
    return 0;
}

static bool needs_profiling(cl_command_queue_properties flags)
{
    return !(flags & (PROFILING | CL_QUEUE_ON_DEVICE));
}

static cl_command_queue remember(cl_command_queue queue, cl_command_queue_properties flags,
                                 QueueRequest *request)
{
    request->out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (queue)
        queues_set_request(queue, request);
    return queue;
}

cl_command_queue disguised_clCreateCommandQueue(NEXT(clCreateCommandQueue), cl_context context,
                                                cl_device_id device,
                                                cl_command_queue_properties flags, cl_int *status)
{
    cl_command_queue queue =
        needs_profiling(flags) ? next(context, device, flags | PROFILING, status) : NULL;
    QueueRequest request = {.profiling_added = queue != NULL};

    return remember(queue ? queue : next(context, device, flags, status), flags, &request);
}

/* Keeps the program's list, and writes one with profiling on. False if it is too long. */
static bool add_profiling(const cl_queue_properties *list, QueueRequest *request,
                          cl_queue_properties changed[QUEUE_LIST_LIMIT + 2])
{
    size_t length = 0;
    bool has_flags = false;

    for (; list && list[length]; length += 2) {
        if (length + 2 >= QUEUE_LIST_LIMIT)
            return false;
        bool is_flags = list[length] == CL_QUEUE_PROPERTIES;
        changed[length] = list[length];
        changed[length + 1] = list[length + 1] | (is_flags ? PROFILING : 0);
        has_flags |= is_flags;
    }
    if (!has_flags) {
        changed[length] = CL_QUEUE_PROPERTIES;
        changed[length + 1] = PROFILING;
    }
    if (list) {
        request->list_length = length + 1;
        memcpy(request->list, list, request->list_length * sizeof *list);
    }
    return true;
}

cl_command_queue
disguised_clCreateCommandQueueWithProperties(NEXT(clCreateCommandQueueWithProperties),
                                             cl_context context, cl_device_id device,
                                             const cl_queue_properties *list, cl_int *status)
{
    cl_command_queue_properties flags = queue_flags_in(list);
    cl_queue_properties changed[QUEUE_LIST_LIMIT + 2] = {0};
    QueueRequest request = {0};
    cl_command_queue queue = NULL;

    if (needs_profiling(flags) && add_profiling(list, &request, changed))
        queue = next(context, device, changed, status);
    request.profiling_added = request.list_changed = queue != NULL;
    return remember(queue ? queue : next(context, device, list, status), flags, &request);
}

cl_int disguised_clSetCommandQueueProperty(NEXT(clSetCommandQueueProperty), cl_command_queue queue,
                                           cl_command_queue_properties flags, cl_bool enable,
                                           cl_command_queue_properties *old)
{
    cl_int status = next(queue, flags, enable, old);
    if (status != CL_SUCCESS)
        return status;

    QueueRequest request = queues_request(queue);
    if (old && request.profiling_added)
        *old &= ~PROFILING;
    if (flags & PROFILING)
        request.profiling_added = false;
    if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        request.out_of_order = true;
    queues_set_request(queue, &request);
    return status;
}

static cl_int answer_with_list(const QueueRequest *request, size_t size, void *value,
                               size_t *size_ret)
{
    size_t needed = request->list_length * sizeof *request->list;

    if (value && size < needed)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, request->list, needed);
    if (size_ret)
        *size_ret = needed;
    return CL_SUCCESS;
}

cl_int disguised_clGetCommandQueueInfo(NEXT(clGetCommandQueueInfo), cl_command_queue queue,
                                       QUERY_PARAMETERS)
{
    QueueRequest request = queues_request(queue);

    if (param_name == CL_QUEUE_PROPERTIES_ARRAY && request.list_changed) {
        size_t ignored;
        cl_int known = next(queue, param_name, 0, NULL, &ignored); /* not before OpenCL 3.0 */
        return known == CL_SUCCESS ? answer_with_list(&request, size, value, size_ret) : known;
    }
    cl_int status = next(queue, QUERY);
    if (status == CL_SUCCESS && value && param_name == CL_QUEUE_PROPERTIES &&
        request.profiling_added) {
        cl_command_queue_properties flags;
        memcpy(&flags, value, sizeof flags);
        flags &= ~PROFILING;
        memcpy(value, &flags, sizeof flags);
    }
    return status;
}

cl_int disguised_clGetEventInfo(NEXT(clGetEventInfo), cl_event event, QUERY_PARAMETERS)
{
    cl_int status = next(event, QUERY);
    cl_int answer;

    if (status != CL_SUCCESS || !value || size < sizeof answer)
        return status;
    memcpy(&answer, value, sizeof answer);
    if (param_name == CL_EVENT_REFERENCE_COUNT && queues_hold_event(event)) {
        answer--;
        memcpy(value, &answer, sizeof answer);
    }
    /* Polling is a program's way to wait without a waiting call. */
    if (param_name == CL_EVENT_COMMAND_EXECUTION_STATUS && answer == CL_COMPLETE)
        queues_collect();
    return status;
}

cl_int disguised_clGetEventProfilingInfo(NEXT(clGetEventProfilingInfo), cl_event event,
                                         QUERY_PARAMETERS)
{
    cl_command_queue queue = NULL;

    if (event)
        UNTRACED(clGetEventInfo)(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (queue && queues_request(queue).profiling_added)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return next(event, QUERY);
}
