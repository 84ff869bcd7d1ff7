#include "report.h"

#include "json.h"

#include <caffe/draft.h>

#include <inttypes.h>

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

static void write_layer_time(FILE *out, const Job *job, int layer, const char *direction,
                             const Totals *totals)
{
    double mean = totals->layers[layer] / job->seconds.passes;
    fprintf(out, "\n    {\"index\": %d, \"label\": \"%02d: ", layer, layer);
    json_escape(out, caffe_model_layer_name(job->model, layer));
    fprintf(out, "\", \"direction\": \"%s\", \"time_ms\": %.9g, \"time_s\": %.9g}", direction,
            mean * 1e3, mean);
}

static void write_layer_times(FILE *out, const Job *job)
{
    fputs("  \"per_layer_info\": [", out);
    for (int i = 0; i < caffe_model_layer_count(job->model); i++) {
        fputs(i ? "," : "", out);
        write_layer_time(out, job, i, "forward", &job->seconds.forward);
        if (job->seconds.backward.layers) {
            fputc(',', out);
            write_layer_time(out, job, i, "backward", &job->seconds.backward);
        }
    }
    fputs("\n  ]\n", out);
}

bool report_timer_file(const Job *job, CaffeError *err)
{
    CaffeDraft draft;
    if (!caffe_draft_open(&draft, TIMER_FILE, err))
        return false;

    FILE *out = draft.stream;
    const Timings *seconds = &job->seconds;
    double total = seconds->forward.total + seconds->backward.total;
    double bytes = (double)caffe_net_data_bytes(job->net);
    fputs("{\n", out);
    write_number(out, "execution_time", total);
    write_number(out, "time_setup_s", seconds->setup);
    write_number(out, "time_first_pass_s", seconds->first_pass);
    write_time(out, "fw", seconds->forward.total / seconds->passes);
    if (seconds->backward.layers) {
        write_time(out, "bw", seconds->backward.total / seconds->passes);
        write_time(out, "fwbw", total / seconds->passes);
    }
    write_time(out, "total", total);
    write_number(out, "memory_bytes", bytes);
    write_number(out, "memory_kbytes", bytes / 1e3);
    write_number(out, "memory_mbytes", bytes / 1e6);
    write_number(out, "parameter_count", (double)caffe_net_parameter_count(job->net));
    fprintf(out, "  \"REAL_ENV_CK_CAFFE_BATCH_SIZE\": \"%d\",\n", job_batch_size(job));
    fprintf(out, "  \"REAL_ENV_CK_CAFFE_ITERATIONS\": \"%d\",\n", seconds->passes);
    write_text(out, "REAL_ENV_CK_CAFFE_MODEL", model_label(job));
    write_text(out, "ran_on", caffe_net_ran_on(job->net));
    write_layer_times(out, job);
    fputs("}\n", out);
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

bool report_startup(const CaffeStartup *startup, CaffeError *err)
{
    double total =
        startup->build + startup->create_kernels + startup->first_launches + startup->save;
    printf("%s\n%d kernels from %s in %.3f ms\n", startup->ran_on, startup->kernel_count,
           startup->cache_hit ? "the cache" : "source", total * 1e3);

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
