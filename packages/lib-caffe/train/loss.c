#include <caffe/train.h>

#include <math.h>
#include <string.h>

/* Smaller gradients change nothing, and would slow the products down as denormal numbers. */
#define NEGLIGIBLE 1e-12

static int best_class(const float *scores, int classes)
{
    int best = 0;
    for (int i = 1; i < classes; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

CaffeScore caffe_softmax_loss(CaffeArray scores, int classes, const uint8_t *labels, int rows)
{
    CaffeScore total = {0};
    if (scores.gradient)
        memset(scores.gradient, 0, scores.count * sizeof(float));
    for (int row = 0; row < rows; row++) {
        const float *values = scores.values + row * classes;
        int best = best_class(values, classes);
        double sum = 0;
        for (int i = 0; i < classes; i++)
            sum += exp((double)values[i] - values[best]);

        double log_sum = values[best] + log(sum);
        total.loss += log_sum - values[labels[row]];
        total.correct += best == labels[row];
        for (int i = 0; scores.gradient && i < classes; i++) {
            double excess = exp(values[i] - log_sum) - (i == labels[row]);
            scores.gradient[row * classes + i] =
                fabs(excess) < NEGLIGIBLE ? 0 : (float)(excess / rows);
        }
    }
    return total;
}
