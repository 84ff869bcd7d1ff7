#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "outputs.h"

#include <caffe/npy.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *duplicate(const char *text, CaffeError *err)
{
    char *copy = allocate(strlen(text) + 1, 1, err);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* A slash in a blob's name becomes an underscore, so that every file lands in the folder. */
static bool add_output(Outputs *outputs, const Job *job, int blob, CaffeError *err)
{
    const char *folder = job->settings.output_dir, *name = caffe_net_blob(job->net, blob).name;
    size_t size = strlen(folder) + strlen(name) + sizeof "/.npy";
    char *path = allocate(size, 1, err);
    if (!path)
        return false;

    snprintf(path, size, "%s/%s.npy", folder, name);
    for (char *c = path + strlen(folder) + 1; *c; c++)
        if (*c == '/')
            *c = '_';
    outputs->list[outputs->count++] = (Output){blob, path};
    return true;
}

/* Commas or spaces separate the names. */
static bool mark_named(const Job *job, bool *wanted, CaffeError *err)
{
    char *names = duplicate(job->settings.blobs, err), *rest;
    if (!names)
        return false;

    for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
        int blob = caffe_net_find_blob(job->net, name);
        if (blob >= 0)
            wanted[blob] = true;
        else
            caffe_fail(err, "CK_CAFFE_BLOBS: %s has no blob '%s'", job->settings.model_file, name);
    }
    free(names);
    return !err->status;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const Output *)a)->path, ((const Output *)b)->path);
}

static bool check_paths(Outputs *outputs, const Job *job, CaffeError *err)
{
    Output *list = outputs->list;
    qsort(list, (size_t)outputs->count, sizeof *list, compare_paths);
    for (int i = 1; i < outputs->count; i++)
        if (!compare_paths(&list[i - 1], &list[i]))
            return caffe_fail(err, "the blobs '%s' and '%s' would both be saved as %s",
                              caffe_net_blob(job->net, list[i - 1].blob).name,
                              caffe_net_blob(job->net, list[i].blob).name, list[i].path);
    return outputs->count || caffe_fail(err, "CK_CAFFE_BLOBS names no blob");
}

bool outputs_choose(Outputs *outputs, const Job *job, CaffeError *err)
{
    int blobs = caffe_net_blob_count(job->net);
    bool *named = allocate((size_t)blobs, sizeof *named, err);
    outputs->list = allocate((size_t)blobs, sizeof *outputs->list, err);

    bool chosen = named && outputs->list && (!job->settings.blobs || mark_named(job, named, err));
    for (int blob = 0; chosen && blob < blobs; blob++)
        if (job->settings.blobs ? named[blob] : caffe_net_blob(job->net, blob).is_output)
            chosen = add_output(outputs, job, blob, err);
    free(named);
    return chosen && check_paths(outputs, job, err);
}

static bool make_folder(const char *folder, CaffeError *err)
{
    char *path = duplicate(folder, err);
    if (!path)
        return false;

    /* A parent that cannot be made shows as the last step's failure. */
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    free(path);
    return mkdir(folder, 0777) == 0 || errno == EEXIST ||
           caffe_fail(err, "CK_CAFFE_OUTPUT_DIR: cannot create %s: %s", folder, strerror(errno));
}

static bool save(const Output *output, const Job *job, CaffeError *err)
{
    CaffeShape shape = caffe_net_blob(job->net, output->blob).shape;
    float *values = allocate(caffe_shape_count(&shape), sizeof *values, err);
    bool saved = values && caffe_net_read_blob(job->net, output->blob, values, err) &&
                 caffe_npy_write(output->path, &shape, values, err);
    free(values);
    return saved;
}

bool outputs_save(const Outputs *outputs, const Job *job, CaffeError *err)
{
    bool saved = make_folder(job->settings.output_dir, err);
    for (int i = 0; saved && i < outputs->count; i++)
        saved = save(&outputs->list[i], job, err);
    return saved;
}

void outputs_clear(Outputs *outputs)
{
    for (int i = 0; i < outputs->count; i++)
        free(outputs->list[i].path);
    free(outputs->list);
}
