/*
 * The engine's side of nets.py, which describes the exchange.
 *
 *   net_passes MODEL THREADS BLOB INPUT.npy OUTPUT.npy
 */
#include <caffe/caffe.h>
#include <caffe/npy.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MODEL = 1, THREADS, BLOB, INPUT, OUTPUT, ARGUMENTS };
enum { WEIGHT_SEED = 1 }; /* as in program:caffe, and so in the converter */

static CaffeError err;

static void require(bool done)
{
    if (!done) {
        fprintf(stderr, "net_passes: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

static double cpu_now(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void save(CaffeNet *net, int blob, const char *path)
{
    CaffeShape shape = caffe_net_blob(net, blob).shape;
    float *values = calloc(caffe_shape_count(&shape), sizeof *values);
    require((values || caffe_fail(&err, "out of memory")) &&
            caffe_net_read_blob(net, blob, values, &err) &&
            caffe_npy_write(path, &shape, values, &err));
    free(values);
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENTS)
        return 2;
    CaffeBackendOptions options = {.kind = CAFFE_NATIVE, .threads = atoi(argv[THREADS])};
    CaffeModel *model = caffe_model_read(argv[MODEL], CAFFE_TEST, &err);
    require(model);
    CaffeShape shape;
    float *input = caffe_npy_read(argv[INPUT], &shape, &err);
    require(input);
    CaffeNet *net = caffe_net_new(model, (CaffeInputSize){.shape = &shape}, &err);
    require(net);
    int blob = caffe_net_find_blob(net, argv[BLOB]);
    require(blob >= 0 || caffe_fail(&err, "%s has no blob '%s'", argv[MODEL], argv[BLOB]));

    caffe_net_keep_only_ends(net);
    caffe_net_keep_blob(net, blob);
    require(caffe_net_open_backend(net, &options, &err) &&
            caffe_net_seed_weights(net, WEIGHT_SEED, &err) && caffe_net_prepare(net, &err) &&
            caffe_net_write_blob(net, 0, input, &err) && caffe_net_forward(net, &err));
    save(net, blob, argv[OUTPUT]);
    puts(caffe_net_ran_on(net));

    while (!fflush(stdout) && getchar() != EOF) {
        double cpu = cpu_now(), start = caffe_now();
        require(caffe_net_forward(net, &err));
        double seconds = caffe_now() - start;
        printf("%.9f %.9f\n", seconds, cpu_now() - cpu);
    }
    free(input);
    caffe_net_free(net);
    caffe_model_free(model);
    return 0;
}
