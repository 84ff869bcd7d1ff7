/*
 * The calls by which CK programs time themselves: see docs/reference/timer.md. This header is plain
 * C89, as many of those programs are.
 */
#ifndef XOPENME_H
#define XOPENME_H

#ifdef __cplusplus
extern "C" {
#endif

/* Timers and variables are numbered from 0. A number out of range ends the program. */
void xopenme_init(int timers, int variables);
void xopenme_finish(void);

/* A timer holds the seconds between its latest start and end. */
void xopenme_clock_start(int timer);
void xopenme_clock_end(int timer);
double xopenme_get_timer(int timer);

/* The format prints one member of run_time_state, as in "\"size\":%u". */
void xopenme_add_var_i(int variable, const char *format, int value);
void xopenme_add_var_f(int variable, const char *format, float value);
void xopenme_add_var_d(int variable, const char *format, double value);
void xopenme_add_var_s(int variable, const char *format, const void *text);

/* Writes tmp-ck-timer.json in the current folder. */
void xopenme_dump_state(void);
void xopenme_dump_memory(const char *path, const void *memory, long bytes);

#ifdef __cplusplus
}
#endif

#endif
