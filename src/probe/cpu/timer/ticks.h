/*
 * Samples each thread by a timer on its CPU time. Such a timer never fires in a thread that sleeps,
 * so it interrupts no wait. Nothing here holds a descriptor, which the program could close.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Unlike SIGPROF, it is ignored by default, so it cannot end a program that was not ready for it.
 */
#define TICK SIGURG
/* Room for the registers of any CPU, and for the program's own handlers. */
#define SIGNAL_STACK_BYTES 65536

#pragma GCC visibility push(hidden)

/* For the process and its first thread. False if it is not to be sampled. */
bool ticks_begin(void);
/* For a new thread, whose frames lie below `top`. */
void ticks_begin_thread(uintptr_t top, size_t stack_size);
/* Code has been unloaded, so its addresses may come to mean something else. */
void ticks_forget_code(void);
/* For the handler of TICK. False if the signal is not the timer's. */
bool ticks_take(const siginfo_t *cause, void *context);

#pragma GCC visibility pop
