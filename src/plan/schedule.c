#include "plan/schedule.h"

#include "base/random.h"

int schedule_round(int seed, Round round, int *order, int count)
{
    uint64_t mixer = (uint64_t)seed << 32 | (uint64_t)round.number << 1 | round.warmup;
    uint64_t state = random_next(&mixer);
    int round_seed = (int)(random_next(&state) >> 33);

    random_order(&state, order, count);
    return round_seed;
}
