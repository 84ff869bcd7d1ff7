#include "xopenme.h"

#include "cktimer.h"
#include "results.h"
#include "write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define TIMER_FILE "tmp-ck-timer.json"

typedef struct {
    double started, seconds;
} Timer;

/* Printed only with the file, where the decimal point is sure to be a point. */
typedef struct {
    enum { UNSET, WHOLE, REAL, TEXT } kind;
    char *format, *text;
    double number;
} Variable;

static struct {
    Timer *timers;
    Variable *variables;
    int timer_count, variable_count;
} state;

void xopenme_finish(void)
{
    for (int i = 0; i < state.variable_count; i++) {
        free(state.variables[i].format);
        free(state.variables[i].text);
    }
    free(state.timers);
    free(state.variables);
    memset(&state, 0, sizeof state);
}

void xopenme_init(int timers, int variables)
{
    xopenme_finish();
    state.timer_count = timers > 0 ? timers : 0;
    state.variable_count = variables > 0 ? variables : 0;
    state.timers = cktimer_checked(calloc((size_t)state.timer_count + 1, sizeof(Timer)));
    state.variables = cktimer_checked(calloc((size_t)state.variable_count + 1, sizeof(Variable)));
}

static int in_range(int index, int count, const char *what)
{
    if (index < 0 || index >= count) {
        fprintf(stderr, "xopenme: there is no %s %d; xopenme_init asked for %d\n", what, index,
                count);
        exit(EXIT_FAILURE);
    }
    return index;
}

static Timer *timer_at(int index)
{
    return &state.timers[in_range(index, state.timer_count, "timer")];
}

void xopenme_clock_start(int timer)
{
    timer_at(timer)->started = cktimer_now();
}

void xopenme_clock_end(int timer)
{
    double now = cktimer_now();

    if (timer_at(timer)->started > 0)
        timer_at(timer)->seconds = now - timer_at(timer)->started;
}

double xopenme_get_timer(int timer)
{
    return timer_at(timer)->seconds;
}

static void set_variable(int index, const char *format, Variable value)
{
    Variable *variable = &state.variables[in_range(index, state.variable_count, "variable")];

    free(variable->format);
    free(variable->text);
    *variable = value;
    variable->format = cktimer_checked(strdup(format));
}

void xopenme_add_var_i(int variable, const char *format, int value)
{
    set_variable(variable, format, (Variable){.kind = WHOLE, .number = value});
}

void xopenme_add_var_f(int variable, const char *format, float value)
{
    xopenme_add_var_d(variable, format, value);
}

void xopenme_add_var_d(int variable, const char *format, double value)
{
    set_variable(variable, format, (Variable){.kind = REAL, .number = value});
}

void xopenme_add_var_s(int variable, const char *format, const void *text)
{
    char *escaped = NULL;
    size_t length;
    FILE *stream = cktimer_checked(open_memstream(&escaped, &length));

    /* Outside quotes, the text is JSON that the program wrote. */
    if (strstr(format, ":%s") || strstr(format, ": %s"))
        fputs(text, stream);
    else
        cktimer_print_escaped(stream, text);
    fclose(stream);
    set_variable(variable, format, (Variable){.kind = TEXT, .text = cktimer_checked(escaped)});
}

static void print_variables(FILE *file)
{
    const char *separator = "\n";

    fputs("  \"run_time_state\": {", file);
    for (int i = 0; i < state.variable_count; i++) {
        const Variable *variable = &state.variables[i];
        if (variable->kind == UNSET)
            continue;
        fputs(separator, file);
        separator = ",\n";
        if (variable->kind == WHOLE)
            fprintf(file, variable->format, (int)variable->number);
        else if (variable->kind == REAL)
            fprintf(file, variable->format, variable->number);
        else
            fprintf(file, variable->format, variable->text);
    }
    fputs("\n  }", file);
}

static void print_state(FILE *file)
{
    fputs("{\n", file);
    if (state.timer_count)
        fprintf(file, "  \"execution_time\": %.9f", state.timers[0].seconds);
    for (int i = 0; i < state.timer_count; i++)
        fprintf(file, ",\n  \"execution_time_kernel_%d\": %.9f", i, state.timers[i].seconds);
    if (state.timer_count && state.variable_count)
        fputs(",\n", file);
    if (state.variable_count)
        print_variables(file);
    fputs("\n}\n", file);
}

static void fail_to_write(const char *path)
{
    fprintf(stderr, "xopenme: cannot write %s: %s\n", path, strerror(errno));
    exit(EXIT_FAILURE);
}

void xopenme_dump_state(void)
{
    if (!cktimer_write_file(TIMER_FILE, print_state))
        fail_to_write(TIMER_FILE);
}

void xopenme_dump_memory(const char *path, const void *memory, long bytes)
{
    FILE *file = fopen(path, "wb");
    bool written = file && (bytes <= 0 || fwrite(memory, (size_t)bytes, 1, file) == 1);

    if (!file || fclose(file) != 0 || !written)
        fail_to_write(path);
}
