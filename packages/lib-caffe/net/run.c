/* Runs a linked net on a back end. */
#include "net/net.h"

#include <inttypes.h>
#include <unistd.h>

static Backend *(*const openers[])(const CaffeBackendOptions *, CaffeError *) = {
    [CAFFE_OPENBLAS] = openblas_backend_open,
    [CAFFE_OPENCL] = opencl_backend_open,
    [CAFFE_NATIVE] = native_backend_open,
};

Backend *backend_open(const CaffeBackendOptions *options, CaffeError *err)
{
    return openers[options->kind](options, err);
}

bool caffe_net_open_backend(CaffeNet *net, const CaffeBackendOptions *options, CaffeError *err)
{
    if (net->backend)
        return caffe_fail(err, "the net already has a back end");
    net->backend = backend_open(options, err);
    return net->backend;
}

const char *caffe_net_ran_on(const CaffeNet *net)
{
    return net->backend ? net->backend->ran_on : "";
}

bool net_check_memory(const CaffeNet *net, CaffeError *err)
{
    uint64_t needed = 0;
    for (const Tensor *tensor = net->graph.tensors; tensor; tensor = tensor->next)
        needed += (uint64_t)tensor->count * sizeof(float);

    long pages = sysconf(_SC_PHYS_PAGES);
    uint64_t present = (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE);
    return pages < 0 || needed <= present ||
           caffe_fail(err, "%s: the net needs %" PRIu64 " MiB, but this machine has %" PRIu64,
                      net->model->path, needed >> 20, present >> 20);
}

void caffe_net_keep_only_ends(CaffeNet *net)
{
    for (int i = 0; i < net->blob_count && !net->prepared; i++) {
        CaffeBlobInfo blob = caffe_net_blob(net, i);
        net->blobs[i].tensor->is_transient = !blob.is_input && !blob.is_output;
    }
}

void caffe_net_keep_blob(CaffeNet *net, int blob)
{
    if (!net->prepared)
        net->blobs[blob].tensor->is_transient = false;
}

bool net_lower_layers(CaffeNet *net, CaffeError *err)
{
    for (int i = 0; i < net->model->layer_count; i++) {
        Layer *layer = &net->layers[i];
        if (layer->type->lower)
            layer->type->lower(layer, err);
        if (err->status)
            return caffe_prefix_error(err, "layer '%s': ", layer->name);
    }
    return true;
}

bool caffe_net_prepare(CaffeNet *net, CaffeError *err)
{
    if (!net->backend || !net->has_weights || net->graph.first)
        return caffe_fail(err, "a net is prepared once, after it has a back end and weights");

    if (!net_lower_layers(net, err))
        return false;
    graph_fuse(&net->graph);
    net->prepared = net->backend->calls->load(net->backend, &net->graph, err);
    return net->prepared;
}

static bool is_prepared(const CaffeNet *net, CaffeError *err)
{
    return net->prepared || caffe_fail(err, "the net is not prepared");
}

static bool is_kept(const CaffeNet *net, int blob, CaffeError *err)
{
    return is_prepared(net, err) &&
           (!net->blobs[blob].tensor->is_transient ||
            caffe_fail(err, "the net does not keep blob '%s'", net->blobs[blob].name));
}

bool caffe_net_write_blob(CaffeNet *net, int blob, const float *values, CaffeError *err)
{
    return is_kept(net, blob, err) &&
           net->backend->calls->write(net->backend, net->blobs[blob].tensor, values, err);
}

bool caffe_net_read_blob(CaffeNet *net, int blob, float *values, CaffeError *err)
{
    return is_kept(net, blob, err) &&
           net->backend->calls->read(net->backend, net->blobs[blob].tensor, values, err);
}

bool caffe_net_forward(CaffeNet *net, CaffeError *err)
{
    return is_prepared(net, err) && net->backend->calls->run(net->backend, err);
}

bool caffe_net_add_layer_times(CaffeNet *net, double *seconds, CaffeError *err)
{
    return is_prepared(net, err) &&
           net->backend->calls->add_layer_times(net->backend, seconds, err);
}
