/* A starting point for a workload: it sorts SIZE numbers, and reports how long that part took. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds_now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int ascending(const void *left, const void *right)
{
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

/* Optional. Without a timer file, execution_time is the wall time of the whole process. */
static int report(double seconds)
{
    const char *path = getenv("CKX_TIMER_FILE");
    FILE *timer = path ? fopen(path, "w") : stderr;

    if (!timer)
        return 1;
    fprintf(timer, "{\"execution_time\": %.9f}\n", seconds);
    return fclose(timer) != 0;
}

int main(void)
{
    const char *size = getenv("SIZE");
    size_t count = size ? strtoul(size, NULL, 10) : 300000;
    unsigned *numbers = count ? calloc(count, sizeof *numbers) : NULL;

    if (!numbers) {
        fprintf(stderr, "SIZE must be a positive count that fits in memory\n");
        return 1;
    }
    for (size_t i = 1; i < count; i++)
        numbers[i] = numbers[i - 1] * 1664525U + 1013904223U;

    double start = seconds_now();
    qsort(numbers, count, sizeof *numbers, ascending);
    double seconds = seconds_now() - start;

    printf("median %u\n", numbers[count / 2]);
    free(numbers);
    return report(seconds);
}
