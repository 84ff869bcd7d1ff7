/* A file of code that a run had mapped, or all the code that one process generated. */
#pragma once

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "base/fs.h"

typedef struct {
    const char *label; /* interned; it stands for functions without a name: "[libz.so]" */
    bool is_python;    /* the interpreter itself */
    bool is_ours;
    int last_run;

    /* These stay unset if the file cannot be read. */
    Fd fd;
    struct stat status;
    Dwfl *session;
    Dwfl_Module *elf;

    /* Made when they are first needed. */
    GHashTable *rules; /* unwind.c */
    GHashTable *names; /* symbols.c, as is the next */
    GArray *symbols;
    GArray *units, *functions; /* inlines.c */

    pid_t generator;  /* 0 for a file */
    GTree *generated; /* perf_map.c */
} Module;

/* A file is opened once, however many runs use it. The path is as /proc/PID/maps gives it. */
Module *module_of_file(const char *path);
Module *module_of_generated_code(pid_t pid);
/* The address that the file's own tables use for the byte at this offset. */
uint64_t module_address(const Module *module, uint64_t offset);
/* False if the file has been written over, so that its tables must not be read. */
bool module_is_readable(const Module *module);
/* Closes those that have not been used for a while. */
void modules_end_run(void);
void modules_close(void);

/* For the tables that have an address as their key. */
#define ADDRESS_KEY(address) GSIZE_TO_POINTER((gsize)(address))
