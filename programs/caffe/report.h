/* What the program says: the timer file, a summary, and descriptions of a model. */
#ifndef REPORT_H
#define REPORT_H

#include "bvlc_log.h"
#include "job.h"

#define TIMER_FILE "tmp-ck-timer.json"

bool report_timer_file(const Job *job, CaffeError *err);

/* These print a summary and write the timer file. */
bool report_bvlc(const Settings *settings, const BvlcLog *log, CaffeError *err);
bool report_startup(const CaffeStartup *startup, CaffeError *err);

/* These print to standard output. */
void report_summary(const Job *job);
void report_net(const Job *job);
void report_phases(const CaffeModel *train, const CaffeModel *test);

#endif
