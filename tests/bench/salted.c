/* Each -DSALT_n changes one constant and no instruction. -DPLANTED skips a tenth of the work. */
#include <stdio.h>
#include <time.h>

#define STEPS 1000000L

static volatile unsigned salt = 0
#ifdef SALT_0
                                + 1
#endif
#ifdef SALT_1
                                + 2
#endif
#ifdef SALT_2
                                + 4
#endif
#ifdef SALT_3
                                + 8
#endif
#ifdef SALT_4
                                + 16
#endif
#ifdef SALT_5
                                + 32
#endif
                                + 64;

#ifdef PLANTED
static volatile long steps = STEPS / 10 * 9;
#else
static volatile long steps = STEPS;
#endif

int main(void)
{
    volatile unsigned state = salt;

    for (long left = steps; left > 0; left--)
        state = state * 1664525U + 1013904223U;
    fprintf(stderr, "%f\n", (double)clock() / CLOCKS_PER_SEC);
    return puts("done") < 0;
}
