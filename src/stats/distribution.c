#include "stats/distribution.h"

#include <math.h>
#include <stdbool.h>

#define BISECTIONS 64
#define SECANT_STEPS 12
#define REMEMBERED_DEGREES 128

double normal_cdf(double z)
{
    return 0.5 * erfc(-z / M_SQRT2);
}

double normal_quantile(double p)
{
    double low = -40, high = 40;

    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(normal_cdf(middle) < p ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    const double tiny = 1e-300;
    double value = 1, c = 1, d = 0;

    for (int step = 1; step < 100000; step++) {
        double m = floor(step / 2.0);
        double term = step % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                               : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        d = 1 + term * d;
        c = 1 + term / c;
        d = 1 / (fabs(d) < tiny ? tiny : d);
        c = fabs(c) < tiny ? tiny : c;
        value *= c * d;
        if (fabs(c * d - 1) < 1e-15)
            break;
    }
    return 1 / value;
}

/* I_x(a, b); y is 1 - x, given apart so that it keeps its precision. */
static double incomplete_beta(double a, double b, double x, double y)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, y, x);
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log(y)) *
           beta_fraction(a, b, x) / a;
}

static double tails_beyond(double log_t, double degrees_of_freedom)
{
    double square = exp(2 * log_t), sum = degrees_of_freedom + square;
    return incomplete_beta(degrees_of_freedom / 2, 0.5, degrees_of_freedom / sum, square / sum);
}

/* By the secant method on the logarithm of the tails. It may go astray, and end as NaN. */
static double guess_log_t(double confidence, double degrees_of_freedom)
{
    double before = 0.6, x = 0.8;
    double miss_before = log(tails_beyond(before, degrees_of_freedom) / (1 - confidence));

    for (int i = 0; i < SECANT_STEPS && fabs(x - before) > 1e-9; i++) {
        double miss = log(tails_beyond(x, degrees_of_freedom) / (1 - confidence));
        double next = x - miss * (x - before) / (miss - miss_before);
        before = x;
        miss_before = miss;
        x = next;
    }
    return x;
}

/* Bisects, but a good guess says which way most of the steps go. */
static double solve_t(double confidence, double degrees_of_freedom)
{
    double low = -30, high = 60; /* logarithms, since few runs and many comparisons make t huge */
    double guess = guess_log_t(confidence, degrees_of_freedom);
    /* The tails' own rounding grows with the degrees of freedom. */
    double doubt = 2e-15 * fmax(degrees_of_freedom, 16);

    if (!(tails_beyond(guess - doubt, degrees_of_freedom) > 1 - confidence &&
          tails_beyond(guess + doubt, degrees_of_freedom) <= 1 - confidence))
        guess = NAN;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        if (middle == low || middle == high)
            break;

        bool too_small = fabs(middle - guess) > doubt
                             ? middle < guess
                             : tails_beyond(middle, degrees_of_freedom) > 1 - confidence;
        *(too_small ? &low : &high) = middle;
    }
    return exp((low + high) / 2);
}

/* Most variants of a table ask for the same few. */
double t_critical(double confidence, double degrees_of_freedom)
{
    static _Thread_local struct {
        double confidence, t;
    } known[REMEMBERED_DEGREES];

    if (!(degrees_of_freedom > 0))
        return NAN;
    if (degrees_of_freedom >= REMEMBERED_DEGREES || degrees_of_freedom != floor(degrees_of_freedom))
        return solve_t(confidence, degrees_of_freedom);

    int slot = (int)degrees_of_freedom;
    if (!known[slot].t || known[slot].confidence != confidence) {
        known[slot].confidence = confidence;
        known[slot].t = solve_t(confidence, degrees_of_freedom);
    }
    return known[slot].t;
}
