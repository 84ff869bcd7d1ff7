/* The limits of this process's control groups. Linux only. */
#pragma once

/* In CPUs, the tightest quota of its group and those above it, under v1 or v2; else infinity. */
double cgroup_cpu_quota(void);
