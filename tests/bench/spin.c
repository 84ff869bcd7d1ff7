/* Works for a time in proportion to its argument. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    volatile unsigned state = 1;

    for (long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0; steps > 0; steps--)
        state = state * 1664525U + 1013904223U;
    return 0;
}
