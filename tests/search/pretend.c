/*
 * Stands in for a compiled program: its "build" is a file of flags, and it reports a time that
 * follows from them, with noise that depends only on them and on the round's seed.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double uniform(uint64_t *state)
{
    *state = (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9 + 1;
    return (double)((*state ^ *state >> 32) & 0xffffff) / 0x1000000;
}

int main(int argc, char **argv)
{
    char flags[4096] = "";
    FILE *build = argc == 3 ? fopen(argv[1], "r") : NULL;

    if (!build)
        return 2;
    flags[fread(flags, 1, sizeof flags - 1, build)] = '\0';
    fclose(build);
    if (strstr(flags, "-crash"))
        return 1;
    if (strstr(flags, "-hang"))
        pause();

    uint64_t state = strtoull(argv[2], NULL, 10);
    for (const char *c = flags; *c; c++)
        state = state * 131 + (unsigned char)*c;
    uniform(&state);

    double noise = 0, time = 1;
    for (int i = 0; i < 12; i++)
        noise += uniform(&state) - 0.5;
    time *= strstr(flags, "-planted") ? 0.8 : 1;
    time *= strstr(flags, "-left") && strstr(flags, "-right") ? 0.7 : 1;
    time *= strstr(flags, "-either") ? 0.75 : 1;
    time *= strstr(flags, "-wrong") ? 0.1 : 1;
    time *= 1 + 0.04 * noise;

    FILE *timer = fopen(getenv("CKX_TIMER_FILE"), "w");
    if (!timer)
        return 2;
    fprintf(timer, "{\"execution_time\": %.9f, \"speedup\": %.9f}", time, 1 / time);
    puts(strstr(flags, "-wrong") ? "41" : "42");
    return fclose(timer) != 0;
}
