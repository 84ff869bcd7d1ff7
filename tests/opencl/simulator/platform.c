/* Handles, the platform, its one device, and contexts. */
#include "simulator.h"

cl_icd_dispatch sim_dispatch;

static Object platform_object = {&sim_dispatch, 1, NULL}, device_object = {&sim_dispatch, 1, NULL};
static cl_platform_id const sim_platform = (cl_platform_id)&platform_object;
cl_device_id const sim_device = (cl_device_id)&device_object;

void *sim_fail(cl_int *status, cl_int error)
{
    if (status)
        *status = error;
    return NULL;
}

void *sim_new(size_t size, void (*clear)(void *self), cl_int *status)
{
    Object *object = calloc(1, size);

    if (!object)
        abort();
    *object = (Object){&sim_dispatch, 1, clear};
    if (status)
        *status = CL_SUCCESS;
    return object;
}

void *sim_retain(void *object)
{
    __atomic_add_fetch(&((Object *)object)->references, 1, __ATOMIC_RELAXED);
    return object;
}

cl_int sim_release(void *object)
{
    Object *self = object;

    if (__atomic_sub_fetch(&self->references, 1, __ATOMIC_ACQ_REL) == 0) {
        if (self->clear)
            self->clear(self);
        free(self);
    }
    return CL_SUCCESS;
}

const char *sim_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

cl_int sim_answer(const void *answer, size_t answer_size, size_t size, void *value,
                  size_t *size_ret)
{
    if (value && size < answer_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer, answer_size);
    if (size_ret)
        *size_ret = answer_size;
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint count, cl_platform_id *platforms, cl_uint *total)
{
    if (platforms && count > 0)
        platforms[0] = sim_platform;
    if (total)
        *total = 1;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id platform, QUERY_PARAMETERS)
{
    (void)platform;
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return ANSWER_TEXT("OpenCL 1.2 simulated");
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return ANSWER_TEXT("ckx simulator");
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return ANSWER_TEXT("SIM");
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint count,
                          cl_device_id *devices, cl_uint *total)
{
    bool found = type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT);

    (void)platform;
    if (found && devices && count > 0)
        devices[0] = sim_device;
    if (total)
        *total = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static const char *device_text(cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_NAME:
        return sim_setting("CLSIM_DEVICE", "Simulated device");
    case CL_DRIVER_VERSION:
        return sim_setting("CLSIM_DRIVER_VERSION", "1.0");
    case CL_DEVICE_VENDOR:
        return "ckx simulator";
    case CL_DEVICE_VERSION:
        return "OpenCL 1.2 simulated";
    case CL_DEVICE_OPENCL_C_VERSION:
        return "OpenCL C 1.2 simulated";
    case CL_DEVICE_PROFILE:
        return "FULL_PROFILE";
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_BUILT_IN_KERNELS:
        return "";
    default:
        return NULL;
    }
}

static const struct {
    cl_device_info name;
    size_t size;
    cl_ulong value;
} device_numbers[] = {
    {CL_DEVICE_TYPE, 8, CL_DEVICE_TYPE_GPU},
    {CL_DEVICE_VENDOR_ID, 4, 0},
    {CL_DEVICE_MAX_COMPUTE_UNITS, 4, 4},
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 4, 3},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), SIM_GROUP_LIMIT},
    {CL_DEVICE_MAX_CLOCK_FREQUENCY, 4, 600},
    {CL_DEVICE_ADDRESS_BITS, 4, 8 * sizeof(void *)},
    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8, 1ULL << 30},
    {CL_DEVICE_GLOBAL_MEM_SIZE, 8, 1ULL << 32},
    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 8, 1 << 17},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 4, 64},
    {CL_DEVICE_LOCAL_MEM_SIZE, 8, 1 << 15},
    {CL_DEVICE_LOCAL_MEM_TYPE, 4, CL_LOCAL},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 8, 1 << 16},
    {CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(size_t), 1024},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4, 128},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, 4, 4},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 4, 4},
    {CL_DEVICE_SINGLE_FP_CONFIG, 8, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN},
    {CL_DEVICE_DOUBLE_FP_CONFIG, 8, 0},
    {CL_DEVICE_QUEUE_PROPERTIES, 8, CL_QUEUE_PROFILING_ENABLE},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t), 1},
    {CL_DEVICE_IMAGE_SUPPORT, 4, CL_FALSE},
    {CL_DEVICE_HOST_UNIFIED_MEMORY, 4, CL_TRUE},
    {CL_DEVICE_ENDIAN_LITTLE, 4, CL_TRUE},
    {CL_DEVICE_AVAILABLE, 4, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, 4, CL_TRUE},
};

static cl_int get_device_info(cl_device_id device, QUERY_PARAMETERS)
{
    const char *text = device_text(name);

    (void)device;
    if (text)
        return ANSWER_TEXT(text);
    if (name == CL_DEVICE_PLATFORM)
        return ANSWER(cl_platform_id, sim_platform);
    if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        return ANSWER(size_t, SIM_GROUP_LIMIT, SIM_GROUP_LIMIT, SIM_GROUP_LIMIT);
    for (size_t i = 0; i < sizeof device_numbers / sizeof *device_numbers; i++)
        if (device_numbers[i].name == name)
            return device_numbers[i].size == 4 ? ANSWER(cl_uint, device_numbers[i].value)
                                               : ANSWER(cl_ulong, device_numbers[i].value);
    return CL_INVALID_VALUE;
}

static cl_int keep_device(cl_device_id device)
{
    return device == sim_device ? CL_SUCCESS : CL_INVALID_DEVICE;
}

typedef void(CL_CALLBACK *Notify)(const char *, const void *, size_t, void *);

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, Notify notify, void *data,
                                           cl_int *status)
{
    (void)properties, (void)notify, (void)data;
    if (get_devices(sim_platform, type, 0, NULL, NULL) != CL_SUCCESS)
        return sim_fail(status, CL_DEVICE_NOT_FOUND);
    return sim_new(sizeof(Object), NULL, status);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, Notify notify, void *data,
                                 cl_int *status)
{
    if (count != 1 || devices[0] != sim_device)
        return sim_fail(status, CL_INVALID_DEVICE);
    return create_context_from_type(properties, CL_DEVICE_TYPE_GPU, notify, data, status);
}

static cl_int get_context_info(cl_context context, QUERY_PARAMETERS)
{
    (void)context;
    if (name == CL_CONTEXT_NUM_DEVICES)
        return ANSWER(cl_uint, 1);
    return name == CL_CONTEXT_DEVICES ? ANSWER(cl_device_id, sim_device) : CL_INVALID_VALUE;
}

COUNTED(context, cl_context)

__attribute__((constructor)) static void fill_dispatch(void)
{
    sim_dispatch.clGetPlatformIDs = get_platforms;
    sim_dispatch.clGetPlatformInfo = get_platform_info;
    sim_dispatch.clGetDeviceIDs = get_devices;
    sim_dispatch.clGetDeviceInfo = get_device_info;
    sim_dispatch.clRetainDevice = sim_dispatch.clReleaseDevice = keep_device;
    sim_dispatch.clCreateContext = create_context;
    sim_dispatch.clCreateContextFromType = create_context_from_type;
    sim_dispatch.clGetContextInfo = get_context_info;
    sim_dispatch.clRetainContext = retain_context;
    sim_dispatch.clReleaseContext = release_context;
    sim_add_program_calls();
    sim_add_queue_calls();
}

/* The loader's way in. */
CL_API_ENTRY void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)get_platform_info : NULL;
}
