/* The program's variables, read and checked in one place. An empty variable counts as unset. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <caffe/caffe.h>

typedef struct {
    const char *model_file;  /* NULL if there is none */
    const char *model_label; /* NULL: the name in the model file */
    const char *weights;     /* NULL: seeded */
    const char *input;       /* NULL: seeded */
    const char *blobs;       /* NULL: the outputs */
    const char *bvlc;        /* BVLC's `caffe` program; NULL: our engine */
    const char *output_dir;
    int batch; /* 0: the model's own */
    int iterations;
    bool backward;
    CaffeBackendOptions backend;
} Settings;

bool settings_read(Settings *settings, CaffeBackendKind kind, CaffeError *err);

#endif
