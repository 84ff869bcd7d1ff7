/* The program's variables. An empty one counts as unset. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <caffe/caffe.h>

typedef enum { ONE_CALL, CALL_A_BLOCK, SETUP_A_BLOCK } Mode;

typedef struct {
    Mode mode;
    int side;          /* of a block */
    int width, height; /* of the frame */
    int blocks;        /* in the frame */
    int sample;        /* the blocks that are run */
    CaffeBackendOptions backend;
} Settings;

bool settings_read(Settings *settings, bool opencl, CaffeError *err);

#endif
