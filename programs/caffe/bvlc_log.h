/* What `caffe time` writes to standard error. Times here are mean seconds for one pass. */
#ifndef BVLC_LOG_H
#define BVLC_LOG_H

#include <caffe/base.h>

#include <stdio.h>

enum { BVLC_TEXT_SIZE = 1024 };

typedef struct {
    char *name;
    double forward, backward;
} BvlcLayer;

typedef struct {
    char net[BVLC_TEXT_SIZE], device[BVLC_TEXT_SIZE];
    char complaint[BVLC_TEXT_SIZE]; /* the first fatal line, or else the last line */
    bool fatal, timed, ended;
    int batch, iterations;
    double forward, backward, memory_bytes;
    BvlcLayer *layers;
    int layer_count, layer_room;
} BvlcLog;

/* The log starts zeroed. */
bool bvlc_log_read(BvlcLog *log, FILE *stream, CaffeError *err);
/* Fails unless it told of a whole benchmark. */
bool bvlc_log_check(const BvlcLog *log, CaffeError *err);
void bvlc_log_clear(BvlcLog *log);

#endif
