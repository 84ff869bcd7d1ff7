/*
 * gradients NET.prototxt native|openblas THREADS [weights-only]
 *
 * With a random weighted sum of the outputs as the loss, prints that loss as a prepared net and as
 * a trainer compute it. Then, for each element of each input and weight: the array's number, the
 * backward pass's gradient, and the loss's slope just below and just above the element's value.
 */
#include <caffe/train.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STEP (1.0F / 256)

static CaffeError err;

static void require(bool done)
{
    if (!done) {
        fprintf(stderr, "%s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

static CaffeNet *open_net(const CaffeModel *model, const CaffeBackendOptions *options)
{
    CaffeNet *net = caffe_net_new(model, (CaffeInputSize){0}, &err);
    require(net && caffe_net_open_backend(net, options, &err) &&
            caffe_net_seed_weights(net, 1, &err));
    return net;
}

static double weighted_sum(const float *values, CaffeArray output)
{
    double sum = 0;
    for (size_t i = 0; i < output.count; i++)
        sum += (double)values[i] * output.gradient[i];
    return sum;
}

static double trainer_loss(const CaffeNet *net, CaffeTrainer *trainer)
{
    double loss = 0;
    caffe_trainer_forward(trainer);
    for (int blob = 0; blob < caffe_net_blob_count(net); blob++) {
        CaffeArray array = caffe_trainer_blob(trainer, blob);
        loss += caffe_net_blob(net, blob).is_output ? weighted_sum(array.values, array) : 0;
    }
    return loss;
}

static double prepared_loss(CaffeNet *net, const CaffeTrainer *trainer)
{
    double loss = 0;
    require(caffe_net_prepare(net, &err));
    for (int blob = 0; blob < caffe_net_blob_count(net); blob++)
        if (caffe_net_blob(net, blob).is_input)
            require(
                caffe_net_write_blob(net, blob, caffe_trainer_blob(trainer, blob).values, &err));
    require(caffe_net_forward(net, &err));
    for (int blob = 0; blob < caffe_net_blob_count(net); blob++) {
        if (!caffe_net_blob(net, blob).is_output)
            continue;
        CaffeArray array = caffe_trainer_blob(trainer, blob);
        float *values = malloc(array.count * sizeof *values);
        require(values && caffe_net_read_blob(net, blob, values, &err));
        loss += weighted_sum(values, array);
        free(values);
    }
    return loss;
}

static void print_slopes(const CaffeNet *net, CaffeTrainer *trainer, CaffeArray array)
{
    static int number;
    double loss = trainer_loss(net, trainer);
    for (size_t i = 0; i < array.count; i++) {
        float kept = array.values[i];
        array.values[i] = kept - STEP;
        double below = (loss - trainer_loss(net, trainer)) / STEP;
        array.values[i] = kept + STEP;
        double above = (trainer_loss(net, trainer) - loss) / STEP;
        array.values[i] = kept;
        printf("%d %.9g %.9g %.9g\n", number, array.gradient[i], below, above);
    }
    number++;
}

int main(int argc, char **argv)
{
    require(argc == 4 || argc == 5);
    CaffeBackendOptions options = {.kind =
                                       strcmp(argv[2], "native") ? CAFFE_OPENBLAS : CAFFE_NATIVE,
                                   .threads = atoi(argv[3])};
    CaffeModel *model = caffe_model_read(argv[1], CAFFE_TEST, &err);
    require(model);
    CaffeNet *net = open_net(model, &options), *prepared = open_net(model, &options);
    CaffeTrainer *trainer = caffe_trainer_new(net, argc == 4, &err);
    require(trainer);

    for (int blob = 0; blob < caffe_net_blob_count(net); blob++) {
        CaffeArray array = caffe_trainer_blob(trainer, blob);
        if (caffe_net_blob(net, blob).is_input)
            caffe_fill_uniform(array.values, array.count, (uint32_t)blob + 100, 0, 1);
        if (caffe_net_blob(net, blob).is_output)
            caffe_fill_uniform(array.gradient, array.count, (uint32_t)blob + 200, 0, 1);
    }
    printf("%.9g ", prepared_loss(prepared, trainer));
    printf("%.9g\n", trainer_loss(net, trainer));
    /* Twice, since nothing may be left over from the first time. */
    caffe_trainer_backward(trainer);
    caffe_trainer_backward(trainer);
    for (int blob = 0; blob < caffe_net_blob_count(net); blob++)
        if (caffe_net_blob(net, blob).is_input && argc == 4)
            print_slopes(net, trainer, caffe_trainer_blob(trainer, blob));
    for (int i = 0; i < caffe_trainer_weight_count(trainer); i++)
        print_slopes(net, trainer, caffe_trainer_weight(trainer, i));

    caffe_trainer_free(trainer);
    caffe_net_free(net);
    caffe_net_free(prepared);
    caffe_model_free(model);
    return 0;
}
