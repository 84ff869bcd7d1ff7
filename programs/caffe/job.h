/* One run of the program, from its settings to its timings. */
#ifndef JOB_H
#define JOB_H

#include "settings.h"

/* Over the timed passes, in one direction. */
typedef struct {
    double total;
    double *layers; /* NULL if that direction was not timed */
} Totals;

typedef struct {
    double setup, first_pass;
    int passes;
    Totals forward, backward;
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

/* Opens the back end and loads the weights. */
bool job_load(Job *job, CaffeError *err);

/* An input's values: the file's, or else seeded ones. */
void job_fill_input(const Job *job, int blob, float *values);

/* Starts the totals at zero. */
bool job_start_totals(const Job *job, Totals *totals, CaffeError *err);

/* Loads the net and its input, for forward passes. `start` is when set-up began. */
bool job_prepare(Job *job, double start, CaffeError *err);

/* Runs a first pass and then `later_passes` timed ones. With none, the first is the timed one. */
bool job_measure(Job *job, int later_passes, CaffeError *err);

int job_batch_size(const Job *job);
void job_clear(Job *job);

/* Zeroed memory to free(), or NULL and an error. */
void *allocate(size_t count, size_t size, CaffeError *err);

#endif
