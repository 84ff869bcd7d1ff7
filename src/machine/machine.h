/* Describing the machine, for the record. Linux only. */
#pragma once

#include "table/machine.h"

Machine *machine_here(void);
/* The one-minute load average, or NaN. */
double machine_load(void);
/* The variables of this environment that are known to change performance. */
cJSON *machine_performance_variables(GStrv environment);

/* Clock speed and temperature, where the machine offers them. */
typedef struct Sensors Sensors;
Sensors *sensors_open(void);
void sensors_free(Sensors *sensors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sensors, sensors_free)
/* Of the hottest zone, in degrees Celsius, or NaN. */
double sensors_temperature(const Sensors *sensors);
/* Adds that, and cpu_frequency: the fastest CPU's, in Hz. */
void sensors_read(const Sensors *sensors, cJSON *metrics);

/* The existing paths that match a pattern under /sys, or under $CKX_SYSFS if it is set. */
GStrv sysfs_glob(const char *pattern);

/* The CPU time that the whole machine has spent working since it started, or NaN. */
double machine_busy_seconds(void);
/* Sets a bit for each CPU that this process may run on. */
void machine_allowed_cpus(guint8 *cpus, int count);
/* Such bits as a list: "0,2-3". */
char *cpu_list_text(const guint8 *cpus, int count);
/* Whether this process may run on all of these CPUs, given as a bit each. */
bool machine_allows_cpus(const guint8 *cpus, int count, GError **err);
