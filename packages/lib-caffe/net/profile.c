#include "train/trainer.h"

#include <caffe/profile.h>

void caffe_trainer_profile_forward(CaffeTrainer *trainer, double *seconds)
{
    CaffeTrainer one = *trainer;
    double start = caffe_now();
    for (one.node_count = 1; one.nodes < trainer->nodes + trainer->node_count; one.nodes++) {
        caffe_trainer_forward(&one);
        double end = caffe_now();
        seconds[one.nodes->step.op.layer] += end - start;
        start = end;
    }
}
