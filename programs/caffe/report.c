#include "report.h"

#include "json.h"

#include <caffe/draft.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *model_label(const Job *job)
{
    const char *name = caffe_model_name(job->model);
    if (job->settings.model_label)
        return job->settings.model_label;
    return *name ? name : job->settings.model_file;
}

static void write_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, "  \"%s\": ", key);
    json_string(out, text);
    fputs(",\n", out);
}

static void write_number(FILE *out, const char *key, double value)
{
    fprintf(out, "  \"%s\": %.15g,\n", key, value);
}

static void write_time(FILE *out, const char *name, double seconds)
{
    fprintf(out, "  \"time_%s_s\": %.15g,\n", name, seconds);
    fprintf(out, "  \"time_%s_ms\": %.15g,\n", name, seconds * 1e3);
}

static void write_layer_time(FILE *out, int layer, const char *name, bool backward, double mean)
{
    fprintf(out, "%s\n    {\"index\": %d, \"label\": \"%02d: ", layer || backward ? "," : "", layer,
            layer);
    json_escape(out, name);
    fprintf(out, "\", \"direction\": \"%s\", \"time_ms\": %.9g, \"time_s\": %.9g}",
            backward ? "backward" : "forward", mean * 1e3, mean);
}

static void write_layer_times(FILE *out, const Job *job)
{
    const Timings *seconds = &job->seconds;
    fputs("  \"per_layer_info\": [", out);
    for (int i = 0; i < caffe_model_layer_count(job->model); i++) {
        const char *name = caffe_model_layer_name(job->model, i);
        write_layer_time(out, i, name, false, seconds->forward.layers[i] / seconds->passes);
        if (seconds->backward.layers)
            write_layer_time(out, i, name, true, seconds->backward.layers[i] / seconds->passes);
    }
    fputs("\n  ]\n", out);
}

/* What both our engine and BVLC Caffe can tell. The times are totals over the passes. */
typedef struct {
    const char *model, *ran_on;
    int batch, passes;
    bool has_backward;
    double forward, backward, bytes;
} Figures;

static void write_figures(FILE *out, Figures figures)
{
    double total = figures.forward + figures.backward;
    write_number(out, "execution_time", total);
    write_time(out, "fw", figures.forward / figures.passes);
    if (figures.has_backward) {
        write_time(out, "bw", figures.backward / figures.passes);
        write_time(out, "fwbw", total / figures.passes);
    }
    write_time(out, "total", total);
    write_number(out, "memory_bytes", figures.bytes);
    write_number(out, "memory_kbytes", figures.bytes / 1e3);
    write_number(out, "memory_mbytes", figures.bytes / 1e6);
    fprintf(out, "  \"REAL_ENV_CK_CAFFE_BATCH_SIZE\": \"%d\",\n", figures.batch);
    fprintf(out, "  \"REAL_ENV_CK_CAFFE_ITERATIONS\": \"%d\",\n", figures.passes);
    write_text(out, "REAL_ENV_CK_CAFFE_MODEL", figures.model);
    write_text(out, "ran_on", figures.ran_on);
}

bool report_timer_file(const Job *job, CaffeError *err)
{
    CaffeDraft draft;
    if (!caffe_draft_open(&draft, TIMER_FILE, err))
        return false;

    FILE *out = draft.stream;
    const Timings *seconds = &job->seconds;
    fputs("{\n", out);
    write_figures(out, (Figures){.model = model_label(job),
                                 .ran_on = caffe_net_ran_on(job->net),
                                 .batch = job_batch_size(job),
                                 .passes = seconds->passes,
                                 .has_backward = seconds->backward.layers,
                                 .forward = seconds->forward.total,
                                 .backward = seconds->backward.total,
                                 .bytes = (double)caffe_net_data_bytes(job->net)});
    write_number(out, "time_setup_s", seconds->setup);
    write_number(out, "time_first_pass_s", seconds->first_pass);
    write_number(out, "parameter_count", (double)caffe_net_parameter_count(job->net));
    write_layer_times(out, job);
    fputs("}\n", out);
    return caffe_draft_publish(&draft, err);
}

/* Caffe always runs backward passes too. As with our engine, they count only on request. */
bool report_bvlc(const Settings *settings, const BvlcLog *log, CaffeError *err)
{
    char ran_on[2 * BVLC_TEXT_SIZE];
    const char *name = *log->net ? log->net : settings->model_file;
    const char *model = settings->model_label ? settings->model_label : name;
    snprintf(ran_on, sizeof ran_on, "BVLC Caffe, %.*s", (int)strcspn(log->device, "."),
             log->device);
    json_escape(stdout, model);
    printf(", batch %d: ", log->batch);
    json_escape(stdout, ran_on);
    printf("\nforward %.3f ms (mean of %d)\n", log->forward * 1e3, log->iterations);

    CaffeDraft draft;
    if (!caffe_draft_open(&draft, TIMER_FILE, err))
        return false;

    FILE *out = draft.stream;
    fputs("{\n", out);
    write_figures(out,
                  (Figures){.model = model,
                            .ran_on = ran_on,
                            .batch = log->batch,
                            .passes = log->iterations,
                            .has_backward = settings->backward,
                            .forward = log->forward * log->iterations,
                            .backward = settings->backward ? log->backward * log->iterations : 0,
                            .bytes = log->memory_bytes});
    fputs("  \"per_layer_info\": [", out);
    for (int i = 0; i < log->layer_count; i++) {
        const BvlcLayer *layer = &log->layers[i];
        write_layer_time(out, i, layer->name, false, layer->forward);
        if (settings->backward)
            write_layer_time(out, i, layer->name, true, layer->backward);
    }
    fputs("\n  ]\n}\n", out);
    return caffe_draft_publish(&draft, err);
}

void report_summary(const Job *job)
{
    const Timings *seconds = &job->seconds;
    json_escape(stdout, model_label(job)); /* keeps control characters off the terminal */
    printf(", batch %d, %s weights: %s\n", job_batch_size(job),
           job->settings.weights ? "given" : "seeded", caffe_net_ran_on(job->net));
    printf("set-up %.3f ms, first pass %.3f ms, forward %.3f ms", seconds->setup * 1e3,
           seconds->first_pass * 1e3, seconds->forward.total / seconds->passes * 1e3);
    if (seconds->backward.layers)
        printf(", backward %.3f ms", seconds->backward.total / seconds->passes * 1e3);
    printf(" (mean of %d)\n", seconds->passes);
}

/* In a traced run, the timeline shades this stretch. The file has microseconds since 1970. */
static void mark_timed(double began, double seconds)
{
    const char *dir = getenv("CKX_TRACE_DIR");
    char path[4096];
    struct timespec now;

    if (!dir || snprintf(path, sizeof path, "%s/timed.txt", dir) >= (int)sizeof path ||
        !timespec_get(&now, TIME_UTC))
        return;

    double from = (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - (caffe_now() - began);
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    fprintf(file, "%.0f %.0f\n", from * 1e6, (from + seconds) * 1e6);
    fclose(file);
}

bool report_startup(const CaffeStartup *startup, CaffeError *err)
{
    double total =
        startup->build + startup->create_kernels + startup->first_launches + startup->save;
    printf("%s\n%d kernels from %s in %.3f ms\n", startup->ran_on, startup->kernel_count,
           startup->cache_hit ? "the cache" : "source", total * 1e3);
    mark_timed(startup->began, total);

    CaffeDraft draft;
    if (!caffe_draft_open(&draft, TIMER_FILE, err))
        return false;
    fputs("{\n", draft.stream);
    write_number(draft.stream, "execution_time", total);
    write_number(draft.stream, "cache_hit", startup->cache_hit);
    write_number(draft.stream, "kernel_count", startup->kernel_count);
    write_text(draft.stream, "ran_on", startup->ran_on);
    fprintf(draft.stream,
            "  \"parts\": {\"build\": %.15g, \"create kernels\": %.15g, "
            "\"first launches\": %.15g, \"save\": %.15g}\n}\n",
            startup->build, startup->create_kernels, startup->first_launches, startup->save);
    return caffe_draft_publish(&draft, err);
}

typedef enum { INPUT_BLOBS, OUTPUT_BLOBS, ALL_BLOBS } BlobSet;

static void print_shapes(const CaffeNet *net, const char *key, BlobSet set)
{
    int printed = 0;
    printf("  \"%s\": {", key);
    for (int i = 0; i < caffe_net_blob_count(net); i++) {
        CaffeBlobInfo blob = caffe_net_blob(net, i);
        if ((set == INPUT_BLOBS && !blob.is_input) || (set == OUTPUT_BLOBS && !blob.is_output))
            continue;
        printf("%s\n    ", printed++ ? "," : "");
        json_string(stdout, blob.name);
        printf(": [");
        for (int axis = 0; axis < blob.shape.rank; axis++)
            printf("%s%d", axis ? ", " : "", blob.shape.dim[axis]);
        printf("]");
    }
    printf("\n  },\n");
}

static void print_layers(const CaffeModel *model, const char *key, const char *after)
{
    printf("  \"%s\": [", key);
    for (int i = 0; i < caffe_model_layer_count(model); i++) {
        printf("%s\n    {\"name\": ", i ? "," : "");
        json_string(stdout, caffe_model_layer_name(model, i));
        printf(", \"type\": ");
        json_string(stdout, caffe_model_layer_type(model, i));
        printf("}");
    }
    printf("\n  ]%s\n", after);
}

void report_net(const Job *job)
{
    puts("{");
    write_text(stdout, "name", caffe_model_name(job->model));
    printf("  \"parameter_count\": %" PRIu64 ",\n", caffe_net_parameter_count(job->net));
    printf("  \"memory_bytes\": %" PRIu64 ",\n", caffe_net_data_bytes(job->net));
    print_shapes(job->net, "inputs", INPUT_BLOBS);
    print_shapes(job->net, "outputs", OUTPUT_BLOBS);
    print_shapes(job->net, "blob_shapes", ALL_BLOBS);
    print_layers(job->model, "layers", "");
    puts("}");
}

void report_phases(const CaffeModel *train, const CaffeModel *test)
{
    puts("{");
    print_layers(train, "TRAIN", ",");
    print_layers(test, "TEST", "");
    puts("}");
}
