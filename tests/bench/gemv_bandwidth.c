/*
 * gemv_bandwidth BYTES PASSES
 *
 * Prints the bytes a second at which one thread reads that much memory and does nothing else: the
 * mean of the passes, with the number of streams that suits this machine best.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_STREAMS = 16, LINE = 64 };

typedef unsigned long long Chunk __attribute__((vector_size(16)));

static volatile unsigned long long sink;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline __attribute__((always_inline)) double rate(const Chunk *memory, size_t bytes,
                                                         int streams, int passes)
{
    size_t per_line = LINE / sizeof(Chunk), length = bytes / LINE / streams * per_line;
    double start = now();

    for (int pass = 0; pass < passes; pass++) {
        Chunk all = {0};
        for (size_t i = 0; i < length; i += per_line) {
            for (int stream = 0; stream < streams; stream++) {
                const Chunk *line = memory + stream * length + i;
                all ^= (line[0] ^ line[1]) ^ (line[2] ^ line[3]);
            }
        }
        sink = all[0] ^ all[1];
        __asm__ volatile("" : : "r"(memory) : "memory");
    }
    return (double)(length * streams * sizeof(Chunk)) * passes / (now() - start);
}

int main(int argc, char **argv)
{
    size_t bytes = argc == 3 ? strtoull(argv[1], NULL, 10) / LINE * LINE : 0;
    int passes = argc == 3 ? atoi(argv[2]) : 0;
    Chunk *memory = bytes ? aligned_alloc(LINE, bytes) : NULL;
    double best = 0;

    if (!memory)
        return EXIT_FAILURE;
    memset(memory, 1, bytes);

    double rates[] = {rate(memory, bytes, 1, passes), rate(memory, bytes, 2, passes),
                      rate(memory, bytes, 4, passes), rate(memory, bytes, 8, passes),
                      rate(memory, bytes, MOST_STREAMS, passes)};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        best = rates[i] > best ? rates[i] : best;
    printf("%.0f\n", best);
    free(memory);
    return EXIT_SUCCESS;
}
