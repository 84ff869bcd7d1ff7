/* The table of probes. plan/probe.h says what a row gives. */
#include "plan/probe.h"

extern const Probe chrome_probe, cpu_probe, opencl_probe;

const Probe *const probes[] = {
    &opencl_probe,
    &cpu_probe,
    &chrome_probe,
    NULL,
};
