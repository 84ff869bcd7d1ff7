#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "bvlc_log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* False unless the text is `start`, a number and then `end`. */
static bool number_between(const char *text, const char *start, const char *end, double *value)
{
    const char *digits = after(text, start);
    char *rest = NULL;
    double number = digits ? strtod(digits, &rest) : 0;

    if (!digits || rest == digits || !after(rest, end) || !isfinite(number) || number < 0)
        return false;
    *value = number;
    return true;
}

static bool seconds_after(const char *text, const char *start, double *seconds)
{
    bool found = number_between(text, start, " ms.", seconds);

    if (found)
        *seconds /= 1e3;
    return found;
}

static void count_between(const char *text, const char *start, const char *end, int *count)
{
    double value;

    if (number_between(text, start, end, &value) && value <= CAFFE_MAX_ELEMENTS)
        *count = (int)value;
}

static bool add_layer(BvlcLog *log, const char *name, size_t length, double forward,
                      CaffeError *err)
{
    if (log->layer_count == log->layer_room) {
        int room = 2 * log->layer_room + 1;
        BvlcLayer *layers = realloc(log->layers, (size_t)room * sizeof *layers);
        if (!layers)
            return caffe_fail(err, "out of memory");
        log->layers = layers;
        log->layer_room = room;
    }

    char *copy = strndup(name, length);
    if (!copy)
        return caffe_fail(err, "out of memory");
    log->layers[log->layer_count++] = (BvlcLayer){.name = copy, .forward = forward};
    return true;
}

static bool read_message(BvlcLog *log, const char *message, CaffeError *err)
{
    const char *tab = strrchr(message, '\t'), *name = message + strspn(message, " ");
    double forward;

    if (tab && seconds_after(tab, "\tforward: ", &forward))
        return add_layer(log, name, (size_t)(tab - name), forward, err);
    if (tab && log->layer_count)
        seconds_after(tab, "\tbackward: ", &log->layers[log->layer_count - 1].backward);
    if (after(message, "Use "))
        snprintf(log->device, sizeof log->device, "%s", after(message, "Use "));
    if (!log->batch)
        count_between(message, "Top shape: ", " ", &log->batch);
    count_between(message, "Testing for ", " iterations", &log->iterations);
    number_between(message, "Memory required for data: ", "", &log->memory_bytes);
    seconds_after(message, "Average Backward pass: ", &log->backward);
    log->timed = seconds_after(message, "Average Forward pass: ", &log->forward) || log->timed;
    log->ended = log->ended || after(message, "*** Benchmark ends");
    return true;
}

static bool read_line(BvlcLog *log, char *line, CaffeError *err)
{
    line[strcspn(line, "\r\n")] = '\0';

    /* A line of the log starts as "I1225 04:23:16.613696  3912 caffe.cpp:417] ". */
    const char *prefix_end = strstr(line, "] "), *net = after(line, "name: \"");
    bool logged = prefix_end && strchr("IWEF", line[0]) && line[1] >= '0' && line[1] <= '9';
    const char *message = logged ? prefix_end + 2 : line;

    if (!log->fatal && *message)
        snprintf(log->complaint, sizeof log->complaint, "%s", message);
    log->fatal = log->fatal || (logged && line[0] == 'F');
    if (net && !*log->net)
        snprintf(log->net, sizeof log->net, "%.*s", (int)strcspn(net, "\""), net);
    return !logged || read_message(log, message, err);
}

bool bvlc_log_read(BvlcLog *log, FILE *stream, CaffeError *err)
{
    char *line = NULL;
    size_t room = 0;
    bool read = true;

    while (read && getline(&line, &room, stream) >= 0)
        read = read_line(log, line, err);
    free(line);
    return read;
}

bool bvlc_log_check(const BvlcLog *log, CaffeError *err)
{
    const char *missing = !log->iterations ? "Testing for N iterations"
                          : !log->timed    ? "Average Forward pass"
                          : !log->ended    ? "Benchmark ends"
                                           : NULL;

    return !missing || caffe_fail(err, "the log of BVLC Caffe has no line \"%s\"", missing);
}

void bvlc_log_clear(BvlcLog *log)
{
    for (int i = 0; i < log->layer_count; i++)
        free(log->layers[i].name);
    free(log->layers);
}
