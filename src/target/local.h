/* This machine, as one target among others. */
#pragma once

#include "target/kind.h"

extern const TargetKind local_kind;
