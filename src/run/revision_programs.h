/* A program's entry as a revision of its project has it. */
#pragma once

#include "run/session.h"

/* Gives the workload that program, if it has both a program and a revision. */
bool revision_take_program(Session *session, Workload *workload, GError **err);
