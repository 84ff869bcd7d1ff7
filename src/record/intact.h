/* Reading what is whole of an experiment, so that one damaged file does not hide the rest. */
#pragma once

#include "record/experiment.h"

/* Without what is damaged, and with a warning for each such part. It fails if nothing is left. */
Table *experiment_read_intact(Entry *experiment, const char *which, GError **err);
