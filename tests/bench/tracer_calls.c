/* tracer_calls argument|launch COUNT: prints CPU nanoseconds a call, and peak memory in kB. */
#include "../opencl/programs/session.h"

#include <string.h>
#include <time.h>

enum { FINISH_EVERY = 100 };

static Session session;
static cl_kernel kernel;

static void set_arguments(long count)
{
    for (cl_int i = 0; i < count; i++)
        CHECK(clSetKernelArg(kernel, 0, sizeof i, &i));
}

static void launch(long count)
{
    const size_t one = 1;

    for (long i = 1; i <= count; i++) {
        CHECK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
        if (i % FINISH_EVERY == 0 || i == count)
            CHECK(clFinish(session.queue));
    }
}

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Not getrusage, whose peak includes that of the process before exec. */
static long peak_kb(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long peak = 0;

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = strtol(line + 6, NULL, 10);
    CHECK(!status || fclose(status) || peak == 0);
    return peak;
}

int main(int argc, char **argv)
{
    const char *source = "kernel void nothing(int n) {}";

    if (argc != 3)
        return 2;
    session = session_open();
    cl_program program = clCreateProgramWithSource(session.context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = clCreateKernel(program, "nothing", NULL);
    set_arguments(1);
    launch(1);

    long count = strtol(argv[2], NULL, 10);
    double start = cpu_ns();
    (strcmp(argv[1], "launch") == 0 ? launch : set_arguments)(count);
    double each = (cpu_ns() - start) / (double)count;
    printf("%.2f %ld\n", each, peak_kb());
    return 0;
}
