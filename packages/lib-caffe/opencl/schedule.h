/* Turns a graph into buffers and a list of launches, once, so that a pass only enqueues. */
#ifndef CAFFE_SCHEDULE_H
#define CAFFE_SCHEDULE_H

#include "net/graph.h"
#include "opencl/kernels.h"

typedef struct {
    Launch launch;
    int layer;
    cl_event event; /* from the latest pass */
} Step;

typedef struct {
    Step *steps; /* in the graph's arena */
    int count;
} Schedule;

bool schedule_build(Schedule *schedule, Graph *graph, Device *device, const Kernels *kernels,
                    CaffeError *err);

#endif
