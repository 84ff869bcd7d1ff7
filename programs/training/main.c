/* Trains a net, and logs time, loss and accuracy each epoch: see docs/studies/training.md. */
#include "learner.h"

#include <cktimer.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The rate falls in a straight line from this to zero. */
#define FIRST_RATE 0.05

typedef struct {
    Learner learner;
    Images train, test;
    int *order;
    unsigned short random[3];
    int epochs;
} Course;

static const char *text_setting(const char *variable, const char *fallback)
{
    const char *text = getenv(variable);
    return text && *text ? text : fallback;
}

static LearnerOptions read_options(const char *model_file)
{
    static const CaffeBackendKind kinds[] = {CAFFE_NATIVE, CAFFE_OPENBLAS};
    LearnerOptions options = {.model_file = text_setting("CK_TRAINING_MODEL_FILE", model_file)};

    /* The entry's command makes it a part of the file's name, where a mistake is hard to see. */
    (void)cktimer_choice("CK_TRAINING_NETS", (const char *const[]){"small", "published", NULL});
    options.backend.kind = kinds[cktimer_choice("CK_TRAINING_BACKEND",
                                                (const char *const[]){"native", "openblas", NULL})];
    options.backend.threads = (int)cktimer_setting("CK_TRAINING_THREADS", 1, 1, 256);
    options.batch = (int)cktimer_setting("CK_TRAINING_BATCH_SIZE", 128, 1, 65536);
    options.seed = (uint32_t)cktimer_setting("CK_TRAINING_SEED", 0, 0, INT_MAX);
    return options;
}

static bool read_images(Course *course, CaffeError *err)
{
    const char *folder = text_setting("CK_DATASET_PATH", NULL);
    int train = (int)cktimer_setting("CK_TRAINING_IMAGES", INT_MAX, 1, INT_MAX);
    int test = (int)cktimer_setting("CK_TRAINING_TEST_IMAGES", INT_MAX, 1, INT_MAX);

    if (!folder)
        return caffe_fail(err, "CK_DATASET_PATH must name the folder of the IDX files");
    if (!images_read(&course->train, folder, "train", train, err) ||
        !images_read(&course->test, folder, "t10k", test, err))
        return false;
    if (course->train.height != course->test.height || course->train.width != course->test.width)
        return caffe_fail(err, "%s: the train and t10k images differ in size", folder);
    course->order = calloc((size_t)course->train.count, sizeof *course->order);
    return course->order || caffe_fail(err, "out of memory");
}

static void shuffle(Course *course)
{
    for (int i = 0; i < course->train.count; i++) {
        int other = (int)(nrand48(course->random) % (i + 1));
        course->order[i] = course->order[other];
        course->order[other] = i;
    }
}

static bool learn_epoch(Course *course, int epoch, CaffeScore *score, CaffeError *err)
{
    int count = course->train.count, batch = course->learner.batch;

    shuffle(course);
    for (int first = 0; first < count; first += batch) {
        double progress = (epoch + (double)first / count) / course->epochs;
        if (!learner_learn(&course->learner, &course->train, course->order + first,
                           count - first < batch ? count - first : batch,
                           (float)(FIRST_RATE * (1 - progress)), score, err))
            return false;
    }
    return isfinite(score->loss) || caffe_fail(err, "the loss diverged in epoch %d", epoch + 1);
}

static void log_epoch(Course *course, int epoch, double seconds, CaffeScore trained)
{
    CaffeScore tested = learner_test(&course->learner, &course->test);
    double loss = trained.loss / course->train.count, test_loss = tested.loss / course->test.count;
    double accuracy = (double)tested.correct / course->test.count;

    cktimer_append("epoch_time", seconds);
    cktimer_append("train_loss", loss);
    cktimer_append("train_accuracy", (double)trained.correct / course->train.count);
    cktimer_append("test_loss", test_loss);
    cktimer_append("test_accuracy", accuracy);
    cktimer_add("execution_time", seconds / course->epochs);
    cktimer_set("loss", test_loss);
    cktimer_set("accuracy", accuracy);
    printf("epoch %d: %.3f s, training loss %.4f, test loss %.4f, test accuracy %.4f\n", epoch + 1,
           seconds, loss, test_loss, accuracy);
    fflush(stdout);
}

static bool run_course(Course *course, const LearnerOptions *options, CaffeError *err)
{
    if (!read_images(course, err) || !learner_open(&course->learner, options, &course->train, err))
        return false;
    if (!learner_accepts(&course->learner, &course->train, err))
        return caffe_prefix_error(err, "training ");
    if (!learner_accepts(&course->learner, &course->test, err))
        return caffe_prefix_error(err, "test ");
    cktimer_text("ran_on", caffe_net_ran_on(course->learner.net));
    cktimer_set("images", course->train.count);
    for (int epoch = 0; epoch < course->epochs; epoch++) {
        CaffeScore score = {0};
        double start = cktimer_now();
        if (!learn_epoch(course, epoch, &score, err))
            return false;
        log_epoch(course, epoch, cktimer_now() - start, score);
    }
    cktimer_divide_phases(course->epochs);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: training NET.prototxt\n", stderr);
        return 2;
    }

    LearnerOptions options = read_options(argv[1]);
    Course course = {.epochs = (int)cktimer_setting("CK_TRAINING_EPOCHS", 4, 1, 100000),
                     .random = {0, (uint16_t)options.seed, (uint16_t)(options.seed >> 16)}};
    CaffeError err = {0};
    bool done = run_course(&course, &options, &err) && cktimer_write();

    if (err.status)
        fprintf(stderr, "training: %s\n", err.message);
    learner_close(&course.learner);
    images_clear(&course.train);
    images_clear(&course.test);
    free(course.order);
    return done                              ? EXIT_SUCCESS
           : err.status == CAFFE_UNAVAILABLE ? CKTIMER_UNAVAILABLE
                                             : EXIT_FAILURE;
}
