/* The near end of an SSH connection: see serve.h. Errors are for the caller to name the target. */
#pragma once

#include "target/kind.h"

extern const TargetKind ssh_kind;
