/* A server's life. It lasts until ckx asks for its end, and may go on without its first process. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "launch/protocol.h"

typedef struct {
    pid_t program;
    const volatile sig_atomic_t *stopping, *flood;
    void (*add_usage)(LaunchReply *reply, const struct rusage *usage);
} Serving;

/* Returns once the server has ended, or has had its time to. What is left is the caller's to kill.
 */
void serving_await(const Serving *serving, LaunchReply *reply);
