#ifndef BACKWARD_H
#define BACKWARD_H

#include "job.h"

/*
 * In place of job_prepare and job_measure: times forward and backward passes as `caffe time` does,
 * after a first pair of them. `start` is when set-up began.
 */
bool backward_measure(Job *job, double start, CaffeError *err);

#endif
