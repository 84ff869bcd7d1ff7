/* The part of a workload that comes from a program entry. */
#pragma once

#include "run/session.h"

/*
 * Chooses the command, the dataset and the dependencies, and plans the build. The error lists
 * everything that is missing or unsupported.
 */
bool workload_take_program(Session *session, Workload *workload, GError **err);
