/* known_calls SCENE [COUNT]: each scene makes calls that a test knows in advance. */
#include "session.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 64, THREADS = 4 };

static Session session;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;
static long count;
static char *self;

static void create_program(void)
{
    const char *source[] = {"kernel void add(global int *v, int n)",
                            " { v[get_global_id(0)] += n; }"};

    program = clCreateProgramWithSource(session.context, 2, source, NULL, NULL);
}

static void prepare_kernel(void)
{
    cl_int zeros[ITEMS] = {0}, step = 7;

    create_program();
    CHECK(clBuildProgram(program, 1, &session.device, "-DNOTE=1", NULL, NULL));
    kernel = clCreateKernel(program, "add", NULL);
    buffer = clCreateBuffer(session.context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof step, &step));
}

static cl_int launch(cl_command_queue queue, const cl_event *after, cl_event *event)
{
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, &(size_t){16},
                                  after != NULL, after, event);
}

static void *flush_many(void *unused)
{
    for (long i = 0; i < count; i++)
        CHECK(clFlush(session.queue));
    return unused;
}

static void plain(void)
{
    cl_int values[ITEMS] = {1};

    prepare_kernel();
    CHECK(clEnqueueWriteBuffer(session.queue, buffer, CL_FALSE, 0, 32, values, 0, NULL, NULL));
    for (int i = 0; i < 5; i++)
        CHECK(launch(session.queue, NULL, NULL));
    CHECK(clFinish(session.queue));
    CHECK(clEnqueueReadBuffer(session.queue, buffer, CL_TRUE, 0, 256, values, 0, NULL, NULL));
    cl_int too_far =
        clEnqueueReadBuffer(session.queue, buffer, CL_TRUE, 128, 256, values, 0, NULL, NULL);
    printf("%d %d %d\n", values[0], too_far, clCreateKernel(program, "absent", NULL) == NULL);
}

static void transfers(void)
{
    const size_t origin[3] = {0}, region[3] = {4, 3, 1};
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    static char host[1024];
    cl_command_queue queue = session.queue;
    cl_mem image =
        clCreateImage(session.context, CL_MEM_COPY_HOST_PTR, &format, &shape, host, NULL);
    void *shared = clSVMAlloc(session.context, CL_MEM_READ_WRITE, 100, 0);

    buffer = clCreateBuffer(session.context, 0, sizeof host, NULL, NULL);
    CHECK(clEnqueueFillBuffer(queue, buffer, host, 4, 0, 1024, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 512, 40, 0, NULL, NULL));
    CHECK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host,
                                  0, NULL, NULL));
    CHECK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, 100, 0, NULL, NULL));
    void *mapped =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 24, 0, NULL, NULL, NULL);
    CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    CHECK(clFinish(queue));
    clSVMFree(session.context, shared);
    CHECK(clReleaseMemObject(image));
}

static void describe_queue(cl_command_queue queue)
{
    cl_ulong flags = 0, time = 0, list[8] = {0};
    cl_uint references = 0;
    size_t size = 0;
    cl_event gate = clCreateUserEvent(session.context, NULL), event;

    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
    CHECK(launch(queue, &gate, &event));
    CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &event));
    cl_int timed =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    printf("flags %d, list of %zu: %d %d, references %u, profiling %d\n", (int)flags, size,
           (int)list[0], (int)list[1], references, timed);
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
}

/* Each launch waits for a gate that opens later: a tracer that waited for it would hang. */
static void observe(void)
{
    const cl_queue_properties lists[][3] = {
        {0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };

    prepare_kernel();
    describe_queue(session.queue);
    for (size_t i = 0; i < 4; i++) {
        cl_command_queue queue = clCreateCommandQueueWithProperties(session.context, session.device,
                                                                    i < 3 ? lists[i] : NULL, NULL);
        describe_queue(queue);
        CHECK(clReleaseCommandQueue(queue));
    }
}

static void *launch_many(void *unused)
{
    for (long i = 0; i < count; i++) {
        CHECK(launch(session.queue, NULL, NULL));
        if (i % 300 == 0)
            CHECK(clFinish(session.queue));
    }
    return unused;
}

/* Two waves, so that the second takes over the first one's streams. */
static void threads(void)
{
    pthread_t workers[THREADS];

    prepare_kernel();
    for (int wave = 0; wave < 2; wave++) {
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&workers[i], NULL, launch_many, NULL));
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_join(workers[i], NULL));
    }
    CHECK(clFinish(session.queue));
}

/* One child makes no call. The other flushes twice, and then three times as a new program. */
static void children(void)
{
    for (int calls = 0; calls <= 2; calls += 2) {
        int status;
        if (fork() == 0) {
            count = calls;
            flush_many(NULL);
            if (calls)
                execl(self, self, "flush", "3", (char *)NULL);
            _exit(calls);
        }
        wait(&status);
        CHECK(status);
    }
    CHECK(clFlush(session.queue));
}

static void CL_CALLBACK on_built(cl_program built, void *die)
{
    cl_uint devices;

    CHECK(clGetProgramInfo(built, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices, NULL));
    if (die)
        raise(SIGKILL);
}

static void callback(void)
{
    create_program();
    CHECK(clBuildProgram(program, 0, NULL, NULL, on_built, NULL));
}

static void killed(void)
{
    prepare_kernel();
    launch_many(NULL);
    CHECK(clFinish(session.queue));
    CHECK(clBuildProgram(program, 0, NULL, NULL, on_built, &count));
}

/* Ends with nothing waited for or released. */
static void leave(void)
{
    prepare_kernel();
    CHECK(launch(session.queue, NULL, NULL));
    exit(0);
}

static void flush(void)
{
    flush_many(NULL);
}

/* Values of many sizes, and pointers of every width. Those have no size, so are never read. */
static void arguments(void)
{
    const uintptr_t patterns[] = {UINTPTR_MAX, ~(UINTPTR_MAX >> 1), UINTPTR_MAX / 11 * 7};
    unsigned char value[17];

    prepare_kernel();
    for (size_t i = 0; i < (size_t)count; i++) {
        for (size_t j = 0; j < sizeof value; j++)
            value[j] = (unsigned char)(i + j);
        CHECK(clSetKernelArg(kernel, 1, 1 + i % sizeof value, value));
        uintptr_t pointer = patterns[i % 3] >> i % (8 * sizeof pointer);
        CHECK(clSetKernelArg(kernel, 1, 0, (void *)pointer) == CL_SUCCESS);
    }
}

/* As a daemon does. The file that it then opens must stay its own. */
static void detach(void)
{
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    FILE *own = fopen("own", "w");
    CHECK(!own || chdir("/") || clearenv());
    flush_many(NULL);
    CHECK(fclose(own));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"plain", plain},     {"transfers", transfers}, {"observe", observe},
        {"threads", threads}, {"children", children},   {"callback", callback},
        {"killed", killed},   {"leave", leave},         {"flush", flush},
        {"detach", detach},   {"arguments", arguments},
    };

    if (argc < 2)
        return 0;
    self = argv[0];
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    session = session_open();
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    if (buffer)
        CHECK(clReleaseMemObject(buffer));
    if (kernel)
        CHECK(clReleaseKernel(kernel));
    if (program)
        CHECK(clReleaseProgram(program));
    session_close(&session);
    return 0;
}
