/* The conda environment that a variant asks for with `conda`. */
#pragma once

#include "run/session.h"

/* Once the variants are listed. */
void session_read_conda(Session *session);
/* Makes it if need be, sets workload->conda, and activates it. */
bool workload_take_conda(Session *session, Workload *workload, GError **err);
/* Fails if a program would be built by another compiler than the one that its environment has. */
bool check_conda_compiler(const Workload *workload, GError **err);
