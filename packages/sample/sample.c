#include "sample.h"

long sample_sum(long n)
{
    return n * (n + 1) / 2;
}
