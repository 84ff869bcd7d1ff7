/* Queues, buffers and events. Every command is complete when its call returns. */
#include "simulator.h"

#include <time.h>

#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define COMPLETE(queue) complete(queue, wait_count, waits, event)

enum { COMMAND_NS = 100 }; /* what every command is said to take on the device */

struct _cl_command_queue {
    Object object;
    cl_context context;
    cl_command_queue_properties properties;
};

struct _cl_mem {
    Object object;
    char *bytes;
    size_t size;
    bool owns_bytes;
    cl_mem parent;
};

struct _cl_event {
    Object object;
    cl_command_queue queue;
    cl_ulong start;
};

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    if (device != sim_device)
        return sim_fail(status, CL_INVALID_DEVICE);
    cl_command_queue queue = sim_new(sizeof *queue, NULL, status);
    queue->context = context;
    queue->properties = properties;
    return queue;
}

static cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
                                               const cl_queue_properties *list, cl_int *status)
{
    return create_queue(context, device, list && list[0] == CL_QUEUE_PROPERTIES ? list[1] : 0,
                        status);
}

static cl_int get_queue_info(cl_command_queue queue, QUERY_PARAMETERS)
{
    if (name == CL_QUEUE_CONTEXT)
        return ANSWER(cl_context, queue->context);
    if (name == CL_QUEUE_DEVICE)
        return ANSWER(cl_device_id, sim_device);
    return name == CL_QUEUE_PROPERTIES ? ANSWER(cl_ulong, queue->properties) : CL_INVALID_VALUE;
}

static cl_int finish(cl_command_queue queue)
{
    return queue ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static void clear_event(void *self)
{
    sim_release(((cl_event)self)->queue);
}

static cl_int complete(cl_command_queue queue, EVENT_PARAMETERS)
{
    struct timespec now;

    if ((wait_count > 0) != (waits != NULL))
        return CL_INVALID_EVENT_WAIT_LIST;
    if (event) {
        clock_gettime(CLOCK_MONOTONIC_RAW, &now);
        *event = sim_new(sizeof **event, clear_event, NULL);
        (*event)->queue = sim_retain(queue);
        (*event)->start = (cl_ulong)now.tv_sec * 1000000000 + (cl_ulong)now.tv_nsec;
    }
    return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    return count > 0 && events ? CL_SUCCESS : CL_INVALID_VALUE;
}

static cl_int get_event_info(cl_event event, QUERY_PARAMETERS)
{
    if (name == CL_EVENT_COMMAND_QUEUE)
        return ANSWER(cl_command_queue, event->queue);
    if (name == CL_EVENT_REFERENCE_COUNT)
        return ANSWER(cl_uint, event->object.references);
    return name == CL_EVENT_COMMAND_EXECUTION_STATUS ? ANSWER(cl_int, CL_COMPLETE)
                                                     : CL_INVALID_VALUE;
}

static cl_int get_profiling_info(cl_event event, QUERY_PARAMETERS)
{
    if (!(event->queue->properties & CL_QUEUE_PROFILING_ENABLE))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, event->start + (name == CL_PROFILING_COMMAND_END ? COMMAND_NS : 0));
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     EVENT_PARAMETERS)
{
    size_t group = 1;

    (void)offset;
    if (!kernel)
        return CL_INVALID_KERNEL;
    if (dimensions < 1 || dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    for (cl_uint i = 0; local && i < dimensions; i++) {
        group *= local[i];
        if (group == 0 || group > SIM_GROUP_LIMIT || global[i] % local[i] != 0)
            return CL_INVALID_WORK_GROUP_SIZE;
    }
    return COMPLETE(queue);
}

static void clear_buffer(void *self)
{
    cl_mem buffer = self;

    if (buffer->owns_bytes)
        free(buffer->bytes);
    if (buffer->parent)
        sim_release(buffer->parent);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    (void)context;
    if (size == 0)
        return sim_fail(status, CL_INVALID_BUFFER_SIZE);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return sim_fail(status, CL_INVALID_HOST_PTR);
    char *bytes = flags & CL_MEM_USE_HOST_PTR ? host : calloc(size, 1);
    if (!bytes)
        return sim_fail(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);

    cl_mem buffer = sim_new(sizeof *buffer, clear_buffer, status);
    buffer->bytes = bytes;
    buffer->size = size;
    buffer->owns_bytes = bytes != host;
    if (host && buffer->owns_bytes)
        memcpy(bytes, host, size);
    return buffer;
}

static bool holds(cl_mem buffer, size_t offset, size_t size)
{
    return buffer && offset <= buffer->size && size <= buffer->size - offset;
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *status)
{
    const cl_buffer_region *region = info;

    (void)flags, (void)type;
    if (!holds(parent, region->origin, region->size))
        return sim_fail(status, CL_INVALID_VALUE);
    cl_mem buffer = create_buffer(NULL, CL_MEM_USE_HOST_PTR, region->size,
                                  parent->bytes + region->origin, status);
    if (buffer)
        buffer->parent = sim_retain(parent);
    return buffer;
}

static cl_int get_buffer_info(cl_mem buffer, QUERY_PARAMETERS)
{
    return name == CL_MEM_SIZE ? ANSWER(size_t, buffer->size) : CL_INVALID_VALUE;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, EVENT_PARAMETERS)
{
    (void)blocking;
    if (!holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    memmove(to, buffer->bytes + offset, size);
    return COMPLETE(queue);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, EVENT_PARAMETERS)
{
    (void)blocking;
    if (!holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    memmove(buffer->bytes + offset, from, size);
    return COMPLETE(queue);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t offset, size_t size, EVENT_PARAMETERS)
{
    if (!holds(from, from_offset, size))
        return CL_INVALID_VALUE;
    return write_buffer(queue, to, CL_TRUE, offset, size, from->bytes + from_offset, wait_count,
                        waits, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t step,
                          size_t offset, size_t size, EVENT_PARAMETERS)
{
    if (!holds(buffer, offset, size) || step == 0 || size % step != 0)
        return CL_INVALID_VALUE;
    for (size_t done = 0; done < size; done += step)
        memcpy(buffer->bytes + offset + done, pattern, step);
    return COMPLETE(queue);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, EVENT_PARAMETERS, cl_int *status)
{
    cl_int result = holds(buffer, offset, size) ? COMPLETE(queue) : CL_INVALID_VALUE;

    (void)blocking, (void)flags;
    if (status)
        *status = result;
    return result == CL_SUCCESS ? buffer->bytes + offset : NULL;
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void *mapped, EVENT_PARAMETERS)
{
    return buffer && mapped ? COMPLETE(queue) : CL_INVALID_VALUE;
}

COUNTED(queue, cl_command_queue)
COUNTED(buffer, cl_mem)
COUNTED(event, cl_event)

void sim_add_queue_calls(void)
{
    sim_dispatch.clCreateCommandQueue = create_queue;
    sim_dispatch.clCreateCommandQueueWithProperties = create_queue_from_list;
    sim_dispatch.clGetCommandQueueInfo = get_queue_info;
    sim_dispatch.clRetainCommandQueue = retain_queue;
    sim_dispatch.clReleaseCommandQueue = release_queue;
    sim_dispatch.clFlush = sim_dispatch.clFinish = sim_dispatch.clEnqueueBarrier = finish;
    sim_dispatch.clEnqueueMarkerWithWaitList = sim_dispatch.clEnqueueBarrierWithWaitList = complete;
    sim_dispatch.clEnqueueNDRangeKernel = launch;
    sim_dispatch.clWaitForEvents = wait_for_events;
    sim_dispatch.clGetEventInfo = get_event_info;
    sim_dispatch.clGetEventProfilingInfo = get_profiling_info;
    sim_dispatch.clRetainEvent = retain_event;
    sim_dispatch.clReleaseEvent = release_event;
    sim_dispatch.clCreateBuffer = create_buffer;
    sim_dispatch.clCreateSubBuffer = create_sub_buffer;
    sim_dispatch.clGetMemObjectInfo = get_buffer_info;
    sim_dispatch.clRetainMemObject = retain_buffer;
    sim_dispatch.clReleaseMemObject = release_buffer;
    sim_dispatch.clEnqueueReadBuffer = read_buffer;
    sim_dispatch.clEnqueueWriteBuffer = write_buffer;
    sim_dispatch.clEnqueueCopyBuffer = copy_buffer;
    sim_dispatch.clEnqueueFillBuffer = fill_buffer;
    sim_dispatch.clEnqueueMapBuffer = map_buffer;
    sim_dispatch.clEnqueueUnmapMemObject = unmap_buffer;
}
