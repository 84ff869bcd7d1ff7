#include "probe/opencl/trace/dvdt_schema.h"

// clang-format off
#define NUMBER(name) {#name, TRACE_NUMBER}
#define POINTER(name) {#name, TRACE_POINTER}
#define TEXT(name) {#name, TRACE_TEXT}
#define SIZES(name) {#name, TRACE_NUMBERS}
#define HANDLES(name) {#name, TRACE_POINTERS}
#define COMMAND POINTER(queue), HANDLES(event_wait_list), POINTER(event)
#define TRANSFER COMMAND, POINTER(buffer), NUMBER(blocking), NUMBER(offset), NUMBER(size), \
    POINTER(ptr)

static const struct {
    const char *call;
    DvdtField fields[10];
} calls[] = {
    {"clSetKernelArg", {POINTER(kernel), NUMBER(arg_index), NUMBER(arg_size),
        {"arg_value", TRACE_BYTES}, POINTER(arg_value_ptr)}},
    {"clEnqueueNDRangeKernel", {TEXT(name), COMMAND, POINTER(kernel), SIZES(gwo), SIZES(gws),
        SIZES(lws)}},
    {"clEnqueueReadBuffer", {TRANSFER}},
    {"clEnqueueWriteBuffer", {TRANSFER}},
    {"clCreateCommandQueue", {POINTER(context), POINTER(device), NUMBER(properties),
        POINTER(errcode_ret), POINTER(queue)}},
    {"clCreateProgramWithSource", {POINTER(context), NUMBER(count), POINTER(strings),
        POINTER(lengths), {"source", TRACE_TEXTS}, POINTER(errcode_ret), POINTER(program)}},
    {"clCreateProgramWithBinary", {POINTER(context), HANDLES(device_list), POINTER(lengths),
        POINTER(binaries), POINTER(binary_status), POINTER(errcode_ret), POINTER(program)}},
    {"clBuildProgram", {POINTER(program), HANDLES(device_list), TEXT(options),
        POINTER(pfn_notify), POINTER(user_data)}},
    {"clCreateKernel", {POINTER(program), TEXT(name), POINTER(errcode_ret), POINTER(kernel)}},
    {"clCreateKernelsInProgram", {POINTER(program), NUMBER(num_kernels), POINTER(kernels),
        POINTER(num_kernels_ret_ptr), NUMBER(num_kernels_ret)}},
    {"clCreateBuffer", {POINTER(context), NUMBER(flags), NUMBER(size), POINTER(host_ptr),
        POINTER(errcode_ret), POINTER(buffer)}},
};
// clang-format on

const DvdtField *dvdt_call_fields(const char *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (g_str_equal(calls[i].call, call))
            return calls[i].fields;
    return NULL;
}
