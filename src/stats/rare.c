#include "stats/rare.h"

#include <math.h>

#define CHANCE_OF_A_MISS 0.05

int rarest_run_seen(size_t runs)
{
    return runs ? (int)(-1 / expm1(log(CHANCE_OF_A_MISS) / (double)runs)) : 0;
}
