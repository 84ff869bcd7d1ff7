/* --target, for the commands that take it. */
#pragma once

#include "bundle/bundle.h"
#include "cli/command.h"
#include "record/experiment.h"
