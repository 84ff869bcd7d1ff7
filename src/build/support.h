/* What a program lacks, and what it asks of CK that ckx does not do. */
#pragma once

#include "base/problems.h"
#include "build/program.h"

/* Adds all that stands in the way of building it. */
void support_check_program(const Program *program, Problems *problems);
/* And all that stands in the way of running this command. */
void support_check_run(const Program *program, const ProgramCommand *command, Problems *problems);
