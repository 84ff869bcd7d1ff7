/* The system calls that ckx-observe's filter stops at. */
#pragma once

#include <sys/syscall.h>

/* ckx-observe is given one of these, and sends it to ckx before the program's path. */
#define GO_MARK 'g'
#define OTHER_MARK '-'

typedef enum {
    CALL_OPEN,     /* its flags follow the path */
    CALL_OPEN_HOW, /* a pointer to them does */
    CALL_EXEC,
    CALL_RING, /* io_uring opens files with no call at all */
} CallKind;

__attribute__((unused)) static const struct {
    int number;
    CallKind kind;
    int path; /* which argument; if it is not the first, that is its folder */
} observed_calls[] = {
#ifdef SYS_open
    {SYS_open, CALL_OPEN, 0},
#endif
    {SYS_openat, CALL_OPEN, 1},   {SYS_openat2, CALL_OPEN_HOW, 1},    {SYS_execve, CALL_EXEC, 0},
    {SYS_execveat, CALL_EXEC, 1}, {SYS_io_uring_setup, CALL_RING, 0},
};
