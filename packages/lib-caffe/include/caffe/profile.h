#ifndef CAFFE_PROFILE_H
#define CAFFE_PROFILE_H

#include "train.h"

/* As caffe_trainer_forward, and adds the time that each layer takes to seconds[layer]. */
void caffe_trainer_profile_forward(CaffeTrainer *trainer, double *seconds);

#endif
