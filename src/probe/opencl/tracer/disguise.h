/*
 * Device times need profiling on every queue and a reference to every event. These stand in for
 * the calls through which the program would notice. Each takes the real function first.
 */
#ifndef CKX_CLTRACE_DISGUISE_H
#define CKX_CLTRACE_DISGUISE_H

#include "probe/opencl/tracer/api.h"

#pragma GCC visibility push(hidden)

#define QUERY_PARAMETERS cl_uint param_name, size_t size, void *value, size_t *size_ret
#define QUERY param_name, size, value, size_ret
#define NEXT(name) __typeof__(&(name)) next

cl_command_queue disguised_clCreateCommandQueue(NEXT(clCreateCommandQueue), cl_context context,
                                                cl_device_id device,
                                                cl_command_queue_properties flags, cl_int *status);
cl_command_queue
disguised_clCreateCommandQueueWithProperties(NEXT(clCreateCommandQueueWithProperties),
                                             cl_context context, cl_device_id device,
                                             const cl_queue_properties *list, cl_int *status);
cl_int disguised_clSetCommandQueueProperty(NEXT(clSetCommandQueueProperty), cl_command_queue queue,
                                           cl_command_queue_properties flags, cl_bool enable,
                                           cl_command_queue_properties *old);
cl_int disguised_clGetCommandQueueInfo(NEXT(clGetCommandQueueInfo), cl_command_queue queue,
                                       QUERY_PARAMETERS);
cl_int disguised_clGetEventInfo(NEXT(clGetEventInfo), cl_event event, QUERY_PARAMETERS);
cl_int disguised_clGetEventProfilingInfo(NEXT(clGetEventProfilingInfo), cl_event event,
                                         QUERY_PARAMETERS);

/* The value of CL_QUEUE_PROPERTIES in a list of properties, which may be null. */
cl_command_queue_properties queue_flags_in(const cl_queue_properties *list);

#pragma GCC visibility pop

#endif
