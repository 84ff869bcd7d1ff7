#include "stats/wandering_noise.h"

#include <math.h>

/* A Kalman filter's state at one value. Only `surprise` depends on the data. */
typedef struct {
    double weight; /* the inverse of the variance of a prediction's error */
    double gain;
    double surprise, surprise_of_constant;
} Stage;

struct NoiseFilter {
    double memory;
    Stage *stages;
    Jump *jumps;
};

NoiseFilter *noise_filter_new(NoiseShape shape, size_t most)
{
    NoiseFilter *filter = g_new(NoiseFilter, 1);
    double memory = shape.memory, unknown = shape.wandering, predicted = 0;

    *filter = (NoiseFilter){memory, g_new(Stage, most), g_new0(Jump, most)};
    for (Stage *stage = filter->stages; stage < filter->stages + most; stage++) {
        stage->weight = 1 / (unknown + 1 - shape.wandering);
        stage->gain = memory * unknown * stage->weight;
        stage->surprise_of_constant = 1 - predicted;
        predicted = memory * predicted + stage->gain * (1 - predicted);
        unknown =
            memory * unknown * (memory - stage->gain) + shape.wandering * (1 - memory * memory);
    }
    return filter;
}

void noise_filter_free(NoiseFilter *filter)
{
    g_free(filter->stages);
    g_free(filter->jumps);
    g_free(filter);
}

double noise_difference_variance(NoiseShape shape)
{
    return 2 * (1 - shape.wandering * shape.memory);
}

/* Sets the surprises, less what the mean explains. Returns the precision of that mean. */
static double whiten(NoiseFilter *filter, Sample sample)
{
    double predicted = 0, precision = 0, sum = 0;

    for (size_t i = 0; i < sample.count; i++) {
        Stage *stage = &filter->stages[i];
        stage->surprise = sample.values[i] - sample.values[0] - predicted;
        predicted = filter->memory * predicted + stage->gain * stage->surprise;
        precision += stage->weight * stage->surprise_of_constant * stage->surprise_of_constant;
        sum += stage->weight * stage->surprise_of_constant * stage->surprise;
    }
    for (size_t i = 0; i < sample.count; i++)
        filter->stages[i].surprise -= sum / precision * filter->stages[i].surprise_of_constant;
    return precision;
}

double noise_squares(NoiseFilter *filter, Sample sample)
{
    double squares = 0;

    whiten(filter, sample);
    for (const Stage *stage = filter->stages; stage < filter->stages + sample.count; stage++)
        squares += stage->weight * stage->surprise * stage->surprise;
    return squares;
}

double noise_log_determinant(const NoiseFilter *filter, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum -= log(filter->stages[i].weight);
    return sum;
}

/* A polynomial in how much of a unit step the filter has come to expect. */
typedef struct {
    double constant, linear, square;
} Polynomial;

/* `own` is this value's term, and `later` the sum of those after it. */
static Polynomial step_back(Polynomial own, Polynomial later, double gain, double kept)
{
    return (Polynomial){own.constant + later.constant + (later.linear + later.square * gain) * gain,
                        own.linear + (later.linear + 2 * later.square * gain) * kept,
                        own.square + later.square * kept * kept};
}

/* One pass from the end gives the products of every possible step with the data and the mean. */
const Jump *noise_jumps(NoiseFilter *filter, Sample sample)
{
    double of_mean = whiten(filter, sample);
    Polynomial with_data = {0}, with_mean = {0}, with_itself = {0};

    for (size_t i = sample.count; i-- > 1;) {
        const Stage *stage = &filter->stages[i];
        double gain = stage->gain, kept = filter->memory - gain, weight = stage->weight,
               data = weight * stage->surprise, mean = weight * stage->surprise_of_constant;
        with_data = step_back((Polynomial){data, -data, 0}, with_data, gain, kept);
        with_mean = step_back((Polynomial){mean, -mean, 0}, with_mean, gain, kept);
        with_itself = step_back((Polynomial){weight, -2 * weight, weight}, with_itself, gain, kept);

        double precision = with_itself.constant - with_mean.constant * with_mean.constant / of_mean;
        filter->jumps[i] = (Jump){with_data.constant / precision, precision};
    }
    return filter->jumps;
}
