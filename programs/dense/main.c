/* Times one operation on a dense layer, and counts its allocations: see docs/studies/dense.md. */
#include "check.h"
#include "collection.h"

#include <cblas.h>
#include <cktimer.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-6

/* An operation leaves its latest result here, to be checked once the timing is over. */
typedef struct {
    Layer layer;
    State *state; /* for backward alone */
    double loss;
    Layer gradient;
} Bench;

static void run_forward(Bench *bench)
{
    bench->loss = forward(&bench->layer);
}

static void run_forward_keeping_state(Bench *bench)
{
    State *state = forward_keeping_state(&bench->layer);

    bench->loss = state->loss;
    state_free(state);
}

static void run_backward(Bench *bench)
{
    layer_free(&bench->gradient);
    bench->gradient = backward(bench->state);
}

static void run_gradient_of_layer(Bench *bench)
{
    layer_free(&bench->gradient);
    bench->gradient = gradient_of_layer(&bench->layer);
}

static void run_gradient_of_collection(Bench *bench)
{
    const Layer *layer = &bench->layer;

    layer_free(&bench->gradient);

    Collection *found = gradient_of_collection(
        layer, (const Array *const[]){layer->weights, layer->bias, layer->input, NULL});
    bench->gradient =
        (Layer){collection_take(found, layer->weights), collection_take(found, layer->bias),
                collection_take(found, layer->input)};
    collection_free(found);
}

typedef void Operation(Bench *);

static Operation *choose_operation(void)
{
    static const char *const names[] = {"forward",        "forward_state",       "backward",
                                        "gradient_layer", "gradient_collection", NULL};
    static Operation *const operations[] = {run_forward, run_forward_keeping_state, run_backward,
                                            run_gradient_of_layer, run_gradient_of_collection};

    return operations[cktimer_choice("CK_DENSE_OPERATION", names)];
}

static void measure(Operation *operation, Bench *bench, double seconds)
{
    Allocations before = allocations;
    CkTimerLoop loop = cktimer_loop(seconds);

    while (cktimer_next(&loop))
        operation(bench);

    double passes = (double)loop.passes;
    cktimer_set("execution_time", loop.median);
    cktimer_set("fastest_time", loop.fastest);
    cktimer_set("passes", passes);
    cktimer_set("allocations", (double)(allocations.count - before.count) / passes);
    cktimer_set("allocated_bytes", (double)(allocations.bytes - before.bytes) / passes);
}

static bool is_right(Bench *bench)
{
    bool gave_loss = !bench->gradient.weights;

    if (gave_loss)
        run_gradient_of_layer(bench);

    double error = gradient_error(&bench->layer, &bench->gradient);
    if (gave_loss)
        error = fmax(error, loss_error(&bench->layer, &bench->gradient, bench->loss));
    cktimer_set("error", error);
    if (error > TOLERANCE)
        fprintf(stderr, "dense: the result is %g away from finite differences\n", error);
    return error <= TOLERANCE;
}

/* Otherwise glibc returns big arrays to the kernel, and some sizes would mostly time page faults.
 */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

int main(void)
{
    Operation *operation = choose_operation();
    long milliseconds = cktimer_setting("CK_DENSE_MILLISECONDS", 40, 1, 1000000);
    Bench bench = {.layer = layer_new((int)cktimer_setting("CK_DENSE_SIZE", 200, 1, 16384))};
    char ran_on[128];

    keep_freed_memory();
    openblas_set_num_threads(1);
    snprintf(ran_on, sizeof ran_on, "OpenBLAS (%s), 1 thread", openblas_get_corename());
    cktimer_text("ran_on", ran_on);
    if (operation == run_backward)
        bench.state = forward_keeping_state(&bench.layer);
    measure(operation, &bench, (double)milliseconds / 1000);

    bool right = is_right(&bench);
    if (bench.state)
        state_free(bench.state);
    layer_free(&bench.gradient);
    layer_free(&bench.layer);
    return right && cktimer_write() ? EXIT_SUCCESS : EXIT_FAILURE;
}
