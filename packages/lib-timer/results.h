/* What the program has reported so far, in order of first mention. */
#ifndef CKTIMER_RESULTS_H
#define CKTIMER_RESULTS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { RESULT_NUMBER, RESULT_SERIES, RESULT_TEXT, RESULT_PHASE } ResultKind;

typedef struct Result {
    char *name;
    ResultKind kind;
    double value;
    char *text;
    double *steps;
    size_t step_count, step_room;
    double started;
    bool running;
    struct Result *next, *next_in_bucket;
} Result;

const Result *cktimer_results(void);
/* The first misuse, or "". */
const char *cktimer_problem(void);
void cktimer_forget(void);
/* Ends the program if an allocation failed. */
void *cktimer_checked(void *memory);

#endif
