/* The blobs that `forward` saves, and their files. */
#ifndef OUTPUTS_H
#define OUTPUTS_H

#include "job.h"

typedef struct {
    int blob;
    char *path;
} Output;

typedef struct {
    Output *list;
    int count;
} Outputs;

/* Checks the names, so that a mistake shows before the net has run. */
bool outputs_choose(Outputs *outputs, const Job *job, CaffeError *err);

bool outputs_save(const Outputs *outputs, const Job *job, CaffeError *err);
void outputs_clear(Outputs *outputs);

#endif
