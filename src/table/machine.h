/* The machine and the compute device that runs were made on, as a record describes them. */
#pragma once

#include "base/fields.h"

typedef struct {
    char *name, *abi, *bits;
    char *name_short; /* the kernel and its release */
    cJSON *extra;
} MachineOs;

typedef struct {
    char *name, *cpu_features;
    double num_proc;
    char *governor;
    cJSON *extra;
} MachineCpu;

/* The names are those of CK's `platform`. Imported results may have any part of it. */
typedef struct {
    MachineOs os;
    MachineCpu cpu;
    char *host, *node;
    char *model, *gpu; /* only CK tells these */
    char *id;          /* a hash of all that stays the same from day to day */
    double memory_bytes;
    cJSON *extra;
} Machine;
DECLARE_STRUCT(Machine, machine)

typedef struct {
    int number; /* as --device counts them */
    char *platform_id, *device_id, *type, *platform, *name, *vendor, *driver, *version;
    cJSON *extra;
} Device;
DECLARE_STRUCT(Device, device)

/* Its name and kind, which says so if it is only a CPU. */
char *device_label(const Device *device);

/* Stands for a machine that nobody described. */
extern const Machine unknown_machine;
