/* Ctrl-C, SIGTERM and SIGHUP ask ckx to stop at the next safe point. */
#pragma once

#include "base/error.h"

void interrupt_catch(void);
/* The signal that arrived, or 0. */
int interrupt_signal(void);
/* Becomes readable on an interrupt; -1 before interrupt_catch. */
int interrupt_fd(void);
/* Sleeps, until an interrupt at the latest. */
void interrupt_wait(double seconds);
bool interrupt_check(GError **err);
/* If a signal arrived, dies of it, so that a calling shell loop stops too. */
void interrupt_finish(void);
