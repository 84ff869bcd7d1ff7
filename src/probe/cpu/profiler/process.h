/* Where the processes of a run have their code. */
#pragma once

#include "probe/cpu/profiler/module.h"

typedef struct {
    pid_t pid;
    GArray *mappings;
    bool runs_python;
    /* For timer.c. */
    uint64_t image;
    gint64 maps_read_at;
} Process;

/* A place in the code. It has no padding, so its bytes can be compared. */
typedef struct {
    Module *module; /* NULL if nothing is mapped there */
    uintptr_t address;
} Location;

/* The processes last until processes_forget. */
Process *process_of(pid_t pid);
void processes_forget(void);

void process_map(Process *process, uint64_t start, uint64_t length, uint64_t offset,
                 const char *path);
void process_exec(Process *process);
void process_fork(Process *child, const Process *parent);
/* Keeps what it knew if the process has gone. */
void process_read_maps(Process *process);
Location process_locate(Process *process, uint64_t pc);
