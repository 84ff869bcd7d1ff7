/* Starting a program so that it is observed too. ckx and the observed processes do it alike. */
#pragma once

#include <stddef.h>

#include "observe/log.h"

/* As for execve. */
typedef struct {
    const char *path;
    char *const *argv, *const *environment;
    const char *dir; /* where it will start; NULL for here */
    bool logged;     /* it looks like something that can be started */
    bool preloads;   /* it was given the library */
} Start;

/* How many pointers' worth of room start_observe needs. */
size_t start_room(const Start *start);
/*
 * Logs the program, and changes the start so that it is followed, if it can be. The library's two
 * variables go last, where it takes them off again before the program looks.
 */
void start_observe(Start *start, Log *log, const char *process, char **room);
/* If the program did not start after all. */
void start_failed(const Start *start, Log *log);
/* The last entry that starts with NAME=, as the loader takes it; NULL if there is none. */
const char *start_variable(char *const *environment, const char *name);
