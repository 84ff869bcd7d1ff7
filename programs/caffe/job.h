/* One run of the program, from its settings to its timings. */
#ifndef JOB_H
#define JOB_H

#include "settings.h"

typedef struct {
    double setup, first_pass;
    double total; /* of the timed passes */
    int passes;
    double *layers; /* each layer's total over the timed passes */
} Timings;

typedef struct {
    Settings settings;
    CaffeModel *model;
    CaffeNet *net;
    float *input; /* from a file */
    Timings seconds;
} Job;

CaffeModel *job_read_model(const Job *job, CaffePhase phase, CaffeError *err);

/* Reads the model and the input, and works out the shapes. */
bool job_link(Job *job, CaffeError *err);

/* Opens the back end and loads the weights and the input. `start` is when set-up began. */
bool job_prepare(Job *job, double start, CaffeError *err);

/* Runs a first pass and then `later_passes` timed ones. With none, the first is the timed one. */
bool job_measure(Job *job, int later_passes, CaffeError *err);

int job_batch_size(const Job *job);
void job_clear(Job *job);

/* Zeroed memory to free(), or NULL and an error. */
void *allocate(size_t count, size_t size, CaffeError *err);

#endif
