#include "results.h"

#include "cktimer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096 };

static struct {
    Result *first, *last, *buckets[BUCKETS];
    char problem[256];
} all;

static void note_problem(const char *name, const char *what)
{
    if (!*all.problem)
        snprintf(all.problem, sizeof all.problem, "\"%.100s\" %s", name, what);
}

void *cktimer_checked(void *memory)
{
    if (!memory) {
        fputs("cktimer: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

static Result **bucket_of(const char *name)
{
    size_t hash = 0;

    while (*name)
        hash = (hash * 31 + (unsigned char)*name++) % BUCKETS;
    return &all.buckets[hash];
}

/* Phases have names of their own. NULL if the name is taken. */
static Result *result_named(const char *name, ResultKind kind)
{
    Result **bucket = bucket_of(name), *result = *bucket;

    while (result && ((result->kind == RESULT_PHASE) != (kind == RESULT_PHASE) ||
                      strcmp(result->name, name) != 0))
        result = result->next_in_bucket;
    if (result ? result->kind != kind : kind != RESULT_PHASE && strcmp(name, "parts") == 0) {
        note_problem(name, result ? "is used for two kinds of result" : "is where the phases go");
        return NULL;
    }
    if (result)
        return result;
    result = cktimer_checked(malloc(sizeof *result));
    *result =
        (Result){.name = cktimer_checked(strdup(name)), .kind = kind, .next_in_bucket = *bucket};
    *(all.last ? &all.last->next : &all.first) = result;
    return *bucket = all.last = result;
}

void cktimer_set(const char *name, double value)
{
    Result *result = result_named(name, RESULT_NUMBER);

    if (result)
        result->value = value;
}

void cktimer_add(const char *name, double amount)
{
    Result *result = result_named(name, RESULT_NUMBER);

    if (result)
        result->value += amount;
}

void cktimer_append(const char *name, double value)
{
    Result *result = result_named(name, RESULT_SERIES);

    if (!result)
        return;
    if (result->step_count == result->step_room) {
        result->step_room = 2 * result->step_room + 16;
        result->steps = cktimer_checked(realloc(result->steps, result->step_room * sizeof value));
    }
    result->steps[result->step_count++] = value;
}

void cktimer_text(const char *name, const char *text)
{
    Result *result = result_named(name, RESULT_TEXT);

    if (result) {
        free(result->text);
        result->text = cktimer_checked(strdup(text));
    }
}

void cktimer_start(const char *phase)
{
    Result *result = result_named(phase, RESULT_PHASE);

    if (result->running)
        note_problem(phase, "was started twice");
    result->running = true;
    result->started = cktimer_now();
}

double cktimer_stop(const char *phase)
{
    double now = cktimer_now();
    Result *result = result_named(phase, RESULT_PHASE);

    if (!result->running) {
        note_problem(phase, "was stopped without being started");
        return 0;
    }
    result->running = false;
    result->value += now - result->started;
    return now - result->started;
}

void cktimer_add_phase(const char *phase, double seconds)
{
    result_named(phase, RESULT_PHASE)->value += seconds;
}

void cktimer_divide_phases(double passes)
{
    for (Result *result = all.first; result; result = result->next) {
        if (result->kind == RESULT_PHASE)
            result->value /= passes;
    }
}

const Result *cktimer_results(void)
{
    return all.first;
}

const char *cktimer_problem(void)
{
    for (const Result *result = all.first; result; result = result->next) {
        if (result->running)
            note_problem(result->name, "was never stopped");
    }
    return all.problem;
}

void cktimer_forget(void)
{
    for (Result *result = all.first, *next; result; result = next) {
        next = result->next;
        free(result->name);
        free(result->text);
        free(result->steps);
        free(result);
    }
    memset(&all, 0, sizeof all);
}
