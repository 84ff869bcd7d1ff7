/*
 * A Caffe-compatible inference engine. The calls come in this order:
 *
 *   caffe_model_read -> caffe_net_new -> caffe_net_open_backend
 *     -> caffe_net_load_weights or caffe_net_seed_weights -> caffe_net_prepare
 *     -> caffe_net_write_blob, caffe_net_forward, caffe_net_read_blob
 */
#ifndef CAFFE_CAFFE_H
#define CAFFE_CAFFE_H

#include "base.h"

#include <stdint.h>

/* The layers of a .prototxt file that belong to one phase, not yet linked or checked. */
typedef struct CaffeModel CaffeModel;

typedef enum { CAFFE_TRAIN, CAFFE_TEST } CaffePhase;

CaffeModel *caffe_model_read(const char *path, CaffePhase phase, CaffeError *err);
void caffe_model_free(CaffeModel *model);
const char *caffe_model_name(const CaffeModel *model);
int caffe_model_layer_count(const CaffeModel *model);
const char *caffe_model_layer_name(const CaffeModel *model, int layer);
const char *caffe_model_layer_type(const CaffeModel *model, int layer);

/* A model with its shapes worked out. It numbers layers as its model, which must outlive it. */
typedef struct CaffeNet CaffeNet;

/* Replaces the input size that the model gives. Zeroed, it changes nothing. */
typedef struct {
    int batch;               /* the first axis of every input */
    const CaffeShape *shape; /* the whole shape of the only input; outranks batch */
} CaffeInputSize;

typedef struct {
    const char *name;
    CaffeShape shape;
    bool is_input;
    bool is_output;
} CaffeBlobInfo;

CaffeNet *caffe_net_new(const CaffeModel *model, CaffeInputSize size, CaffeError *err);
void caffe_net_free(CaffeNet *net);
int caffe_net_blob_count(const CaffeNet *net);
CaffeBlobInfo caffe_net_blob(const CaffeNet *net, int blob);
int caffe_net_find_blob(const CaffeNet *net, const char *name); /* -1 if there is none */
bool caffe_net_overwrites_input(const CaffeNet *net);           /* a layer works in place on one */
uint64_t caffe_net_parameter_count(const CaffeNet *net);
uint64_t caffe_net_data_bytes(const CaffeNet *net); /* Caffe's "Memory required for data" */

typedef enum { CAFFE_OPENBLAS, CAFFE_OPENCL, CAFFE_NATIVE } CaffeBackendKind;

/* The form of the OpenCL kernels: by default, the one that suits the device's type. */
typedef enum { CAFFE_TUNE_FOR_DEVICE, CAFFE_TUNE_FOR_CPU, CAFFE_TUNE_FOR_GPU } CaffeTuning;

typedef struct {
    CaffeBackendKind kind;
    int threads;  /* 0: one on the CPU back ends, and the driver's choice on OpenCL */
    int platform; /* OpenCL indices; -1 takes any, and prefers a GPU */
    int device;
    CaffeTuning tuning;
} CaffeBackendOptions;

enum { CAFFE_RAN_ON_SIZE = 448 };

bool caffe_net_open_backend(CaffeNet *net, const CaffeBackendOptions *options, CaffeError *err);
const char *caffe_net_ran_on(const CaffeNet *net);

/* What it took to get every OpenCL kernel ready, once the device had a context. */
typedef struct {
    double build, create_kernels, first_launches, save; /* seconds; no time is in two of them */
    double began;                                       /* by caffe_now() */
    bool cache_hit;
    int kernel_count;
    char ran_on[CAFFE_RAN_ON_SIZE];
} CaffeStartup;

/* Builds the program, creates the kernels, launches each on no work, and waits. Needs no net. */
bool caffe_opencl_startup(const CaffeBackendOptions *options, CaffeStartup *startup,
                          CaffeError *err);

bool caffe_net_load_weights(CaffeNet *net, const char *path, CaffeError *err);
bool caffe_net_seed_weights(CaffeNet *net, uint32_t seed, CaffeError *err);

/* Uniform in centre +- spread and never equal to centre. A seed always gives the same values. */
void caffe_fill_uniform(float *values, size_t count, uint32_t seed, float centre, float spread);

/*
 * Optional, before caffe_net_prepare, and faster: blobs other than inputs and outputs may share
 * memory, or never be stored. The second call then makes an exception of one.
 */
void caffe_net_keep_only_ends(CaffeNet *net);
void caffe_net_keep_blob(CaffeNet *net, int blob);

/* Allocates the blobs and hands the weights to the back end. */
bool caffe_net_prepare(CaffeNet *net, CaffeError *err);

bool caffe_net_write_blob(CaffeNet *net, int blob, const float *values, CaffeError *err);
bool caffe_net_read_blob(CaffeNet *net, int blob, float *values, CaffeError *err);

/* Runs one pass and waits for its end. */
bool caffe_net_forward(CaffeNet *net, CaffeError *err);

/* Adds the time that each layer took in the latest pass to seconds[layer]. */
bool caffe_net_add_layer_times(CaffeNet *net, double *seconds, CaffeError *err);

#endif
