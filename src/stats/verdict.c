#include "stats/verdict.h"

#include <math.h>

#include "stats/distribution.h"
#include "stats/rare.h"

#define ERROR_RATE 0.05
#define FIRST_LOOK 10
#define MOST_ROUNDS_ESTIMATED 1e6
#define POWER 0.8

const char *const verdict_names[] = {"better",     "worse",        "higher", "lower",
                                     "equivalent", "inconclusive", "failed", NULL};
const char *const gate_names[] = {"", "passed", "undecided", "tripped", "failed", NULL};

Verdict verdict_of(Interval ratio, double margin, Direction better)
{
    if (ratio.low >= 1 - margin && ratio.high <= 1 + margin)
        return VERDICT_EQUIVALENT;
    if (!(ratio.low > 1 || ratio.high < 1))
        return VERDICT_INCONCLUSIVE;
    if (better == DIRECTION_UNKNOWN)
        return ratio.low > 1 ? VERDICT_HIGHER : VERDICT_LOWER;
    return (ratio.low > 1) == (better == DIRECTION_HIGHER) ? VERDICT_BETTER : VERDICT_WORSE;
}

GateOutcome gate_of(Interval ratio, double threshold, bool higher_is_better)
{
    double least_worse = higher_is_better ? 1 - ratio.high : ratio.low - 1;
    double most_worse = higher_is_better ? 1 - ratio.low : ratio.high - 1;

    return least_worse > threshold   ? GATE_TRIPPED
           : most_worse <= threshold ? GATE_PASSED
                                     : GATE_UNDECIDED;
}

double adjusted_confidence(int candidates, int looks)
{
    return 1 - ERROR_RATE / ((double)candidates * looks);
}

int plan_looks(int max_rounds, int looks[MAX_LOOKS])
{
    int count = 0;

    for (int halvings = MAX_LOOKS - 1; halvings >= 0; halvings--) {
        if (max_rounds >> halvings >= FIRST_LOOK || !halvings)
            looks[count++] = max_rounds >> halvings;
    }
    return count;
}

bool is_look(int max_rounds, int done)
{
    int looks[MAX_LOOKS], count = plan_looks(max_rounds, looks);

    for (int i = 0; i < count; i++) {
        if (looks[i] == done)
            return true;
    }
    return (done == ROUNDS_TO_SEE_RARE_RUNS && looks[0] < done) ||
           (done > max_rounds && done % (2 * max_rounds) == 0);
}

double rounds_to_settle(Interval ratio, size_t n, double confidence, double value, double margin)
{
    double have = (double)n, effect = fabs(log(ratio.value));
    double deviation =
        log(ratio.high / ratio.low) / 2 / t_critical(confidence, have - 1) * sqrt(have);
    double half_width = fmax(fabs(log(ratio.value / value)), log1p(margin) - effect);

    if (!isfinite(deviation) || !(half_width > 0))
        return NAN;

    double lead = normal_quantile(POWER), spread = deviation / half_width;
    double total =
        fmax(have + 1, floor(pow((normal_quantile((1 + confidence) / 2) + lead) * spread, 2)));
    while (total < MOST_ROUNDS_ESTIMATED &&
           (t_critical(confidence, total - 1) + lead) * spread > sqrt(total))
        total = ceil(total * 1.02);
    return total - have;
}
