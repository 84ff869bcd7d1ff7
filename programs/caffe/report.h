/* What the program says: the timer file, a summary, and descriptions of a model. */
#ifndef REPORT_H
#define REPORT_H

#include "job.h"

#define TIMER_FILE "tmp-ck-timer.json"

bool report_timer_file(const Job *job, CaffeError *err);

/* Prints a summary and writes the timer file. */
bool report_startup(const CaffeStartup *startup, CaffeError *err);

/* These print to standard output. */
void report_summary(const Job *job);
void report_net(const Job *job);
void report_phases(const CaffeModel *train, const CaffeModel *test);

#endif
