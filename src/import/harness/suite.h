/*
 * Puts a harness's cases into the importer. The first fault is kept, with its line and its case,
 * and all calls after it do nothing, so a reader need only end with suite_finish.
 */
#pragma once

#include "import/harness/figure.h"
#include "import/harness/lines.h"

typedef struct {
    Importer *importer;
    TableVariant *variant; /* the open case */
    long line;             /* for messages; 0 if there is none to give */
    GError *error;
    /* Private. */
    GHashTable *names, *processes; /* by variant: its case's name, and the last to give it a row */
    GHashTable *repeats;           /* how often each name has come in this process */
    guint process;
} Suite;

Suite suite_of(Importer *importer);
void suite_clear(Suite *suite);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suite, suite_clear)
bool suite_finish(Suite *suite, GError **err);
void suite_fail(Suite *suite, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Closes the case too. False at the end, and after a fault. */
bool suite_next_line(Suite *suite, Lines *lines);
/* The rows that follow were measured by another process. */
void suite_next_process(Suite *suite);

char *case_default_name(const char *benchmark, const cJSON *parameters);
/* `parameters` may be NULL. Without a `name`, it is made of the benchmark and the parameters. */
void case_open(Suite *suite, const char *benchmark, const cJSON *parameters, const char *name);
/* Where a process measures each case once, a name that comes again is another case: NAME #2. */
void case_open_once(Suite *suite, const char *benchmark, const cJSON *parameters, const char *name);
/* Whether case_open_once has had this name in this process. */
bool case_came_before(const Suite *suite, const char *name);
/* Keeps the machine that a file names. Any part may be NULL or NaN. */
void case_note_machine(Suite *suite, const char *host, const char *cpu, double cpus);
/* A setting that is no parameter. Where two results differ in it, their comparison or pooling says
 * so. */
void case_note_setting(Suite *suite, const char *key, const cJSON *value);
/* A list of those keys whose values are not the same in all the entries. */
cJSON *settings_that_vary(const cJSON *entries, const char *const *keys);

/* A new row, with the figure that the case is ranked by. */
void case_add(Suite *suite, const char *metric, Figure figure);
void case_add_seconds(Suite *suite, double seconds);
/* Another figure of the latest row. NaN is none. */
void case_set(Suite *suite, const char *metric, Figure figure);
void case_set_at(Suite *suite, guint row, const char *metric, Figure figure);
void case_add_failure(Suite *suite, const char *reason);
/* The latest row turns out to be a failed run. */
void case_reject(Suite *suite, const char *reason);
