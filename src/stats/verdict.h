/* From an interval to a decision, and when to stop running. */
#pragma once

#include "stats/interval.h"

#define MAX_LOOKS 5

typedef enum {
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_HIGHER, /* these two where it is not known which way is better */
    VERDICT_LOWER,
    VERDICT_EQUIVALENT,
    VERDICT_INCONCLUSIVE,
    VERDICT_FAILED,
    VERDICTS
} Verdict;
/* From the mildest. The first is for what no gate covers. */
typedef enum { GATE_NONE, GATE_PASSED, GATE_UNDECIDED, GATE_TRIPPED, GATE_FAILED } GateOutcome;

typedef enum { DIRECTION_UNKNOWN, DIRECTION_LOWER, DIRECTION_HIGHER } Direction;

extern const char *const verdict_names[], *const gate_names[];

static inline bool verdict_differs(Verdict verdict)
{
    return verdict < VERDICT_EQUIVALENT;
}

/* Margins and thresholds are fractions: 0.02 is 2%. */
Verdict verdict_of(Interval ratio, double margin, Direction better);
GateOutcome gate_of(Interval ratio, double threshold, bool higher_is_better);

/* Bonferroni: the level of each interval, such that all of them hold together 95% of the time. */
double adjusted_confidence(int candidates, int looks);

/*
 * Deciding after every round would find differences that are not there, so an adaptive run looks
 * only at these counts, which double up to max_rounds. Returns how many there are.
 */
int plan_looks(int max_rounds, int looks[MAX_LOOKS]);
/*
 * At those counts, and where the wait for rare runs ends. Looks share most of their rounds, so
 * Bonferroni's correction for the others leaves room for that one within the error rate. A gate
 * that goes on beyond max_rounds can be fooled one way only, which leaves room for two more.
 */
bool is_look(int max_rounds, int done);

/*
 * About how many more rounds would shrink an interval from n rounds enough to exclude `value`, or
 * to fit within the margin of 1, four times in five, if the ratio and the noise stay as they are.
 * NaN if unknown.
 */
double rounds_to_settle(Interval ratio, size_t n, double confidence, double value, double margin);
