#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "bvlc.h"

#include "bvlc_log.h"
#include "bvlc_net.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RESIZED_NET "tmp-resized.prototxt"

enum { NUMBER_SIZE = 32, EXIT_NOT_STARTED = 127 };

static bool check_settings(const Settings *settings, CaffeError *err)
{
    if (!settings->model_file)
        return caffe_fail(err, "no model: set CK_CAFFE_MODEL_FILE to a .prototxt file");
    if (settings->weights || settings->input)
        return caffe_unavailable(err, "BVLC's `caffe time` reads neither weights nor an input");
    if (settings->backend.kind == CAFFE_OPENBLAS)
        return caffe_unavailable(err, "CK_CAFFE_BACKEND cannot change the BLAS of BVLC Caffe");
    return true;
}

static void become_caffe(const Settings *settings, const char *net)
{
    char threads[NUMBER_SIZE], iterations[NUMBER_SIZE], device[NUMBER_SIZE];
    const CaffeBackendOptions *backend = &settings->backend;

    snprintf(threads, sizeof threads, "%d", backend->threads ? backend->threads : 1);
    snprintf(iterations, sizeof iterations, "--iterations=%d", settings->iterations);
    snprintf(device, sizeof device, "--gpu=%d", backend->device > 0 ? backend->device : 0);
    setenv("OPENBLAS_NUM_THREADS", threads, true);
    setenv("OMP_NUM_THREADS", threads, true);
    setenv("MKL_NUM_THREADS", threads, true);
    /* The times are log lines, which would otherwise also pile up in /tmp. */
    setenv("GLOG_logtostderr", "1", true);
    setenv("GLOG_minloglevel", "0", true);
    execl(settings->bvlc, settings->bvlc, "time", "--model", net, iterations, "--phase=TEST",
          backend->kind == CAFFE_OPENCL ? device : NULL, (char *)NULL);
    perror(settings->bvlc);
    _exit(EXIT_NOT_STARTED);
}

static bool check_outcome(int status, const BvlcLog *log, CaffeError *err)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return bvlc_log_check(log, err);
    if (strstr(log->complaint, "CPU-only Caffe"))
        return caffe_unavailable(err, "this BVLC Caffe was built without GPU support");
    return caffe_fail(err, "BVLC Caffe %s %d: %s",
                      WIFEXITED(status) ? "exited with status" : "was killed by signal",
                      WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), log->complaint);
}

static bool run(const Settings *settings, const char *net, BvlcLog *log, CaffeError *err)
{
    int ends[2], status;

    if (pipe(ends) != 0)
        return caffe_fail(err, "cannot make a pipe: %s", strerror(errno));

    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        close(ends[0]);
        close(ends[1]);
        become_caffe(settings, net);
    }
    close(ends[1]);

    FILE *stream = child > 0 ? fdopen(ends[0], "r") : NULL;
    if (!stream) {
        close(ends[0]);
        return caffe_fail(err, "cannot start %s: %s", settings->bvlc, strerror(errno));
    }

    bool read = bvlc_log_read(log, stream, err);
    fclose(stream);
    if (waitpid(child, &status, 0) < 0)
        return caffe_fail(err, "lost %s: %s", settings->bvlc, strerror(errno));
    return read && check_outcome(status, log, err);
}

bool bvlc_time(const Settings *settings, CaffeError *err)
{
    BvlcLog log = {0};
    bool done = check_settings(settings, err) &&
                (!settings->batch ||
                 bvlc_net_resize(settings->model_file, settings->batch, RESIZED_NET, err)) &&
                run(settings, settings->batch ? RESIZED_NET : settings->model_file, &log, err);

    if (done && settings->batch && log.batch != settings->batch)
        done = caffe_fail(err, "asked for a batch of %d, but BVLC Caffe ran one of %d",
                          settings->batch, log.batch);
    if (done && settings->backward && !(log.backward > 0))
        done = caffe_unavailable(err, "this BVLC Caffe timed no backward pass");
    done = done && report_bvlc(settings, &log, err);
    if (settings->batch)
        remove(RESIZED_NET);
    bvlc_log_clear(&log);
    return done;
}
