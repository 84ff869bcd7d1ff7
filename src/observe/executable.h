/* What the start of a program's file says of how it can be observed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How many scripts may stand between a start and its program. */
#define MOST_INTERPRETERS 5

typedef enum {
    EXECUTABLE_NONE, /* starting it will fail, or fall back on a shell */
    EXECUTABLE_UNREADABLE,
    EXECUTABLE_PRIVILEGED, /* setuid and the like */
    EXECUTABLE_SCRIPT,
    EXECUTABLE_ELF,
} ExecutableKind;

typedef struct {
    ExecutableKind kind;
    char interpreter[256]; /* of a script; or the loader, which is empty if it is static */
    /* Of an ELF file: */
    uint16_t machine; /* 0 if its word size is not ours */
    bool is_go;       /* so it makes its own system calls */
    char first_library[64];
} Executable;

bool executable_exists(const char *path);
void executable_read(const char *path, Executable *executable);
