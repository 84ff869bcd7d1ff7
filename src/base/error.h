/* Errors are GError values that gather context on the way up; only the command line prints them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CKX_ERROR (ckx_error_quark())
GQuark ckx_error_quark(void);

/* Each value is also the exit status. */
typedef enum {
    CKX_OK = 0,
    CKX_FAILED = 1,
    CKX_USAGE = 2,
    CKX_VERDICT = 3,
    CKX_NOT_SHOWN = 4,
    CKX_NOT_FOUND = 16,
} CkxCode;

void error_set(GError **err, CkxCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void error_set_errno(GError **err, const char *format, ...) G_GNUC_PRINTF(2, 3);
void error_append(GError **err, const char *format, ...) G_GNUC_PRINTF(2, 3);
CkxCode error_code(const GError *error);
/* Whether a message, ours or another program's, gives a full disk as the cause. */
bool tells_of_full_disk(const char *message);

/* These are false, so that a failure is one statement: return fail(err, "..."). */
#define fail(err, ...) (error_set(err, CKX_FAILED, __VA_ARGS__), false)
#define fail_usage(err, ...) (error_set(err, CKX_USAGE, __VA_ARGS__), false)
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), false)
#define fail_in(err, ...) (g_prefix_error(err, __VA_ARGS__), false)
