/* A function that is inlined on one side only has moved, and not changed. */
#pragma once

#include "analysis/profiles.h"

/*
 * Takes such a function out of the stacks, so that its time is its caller's on both sides, and
 * names it in the caller's `includes`. It is known by a call that only one side makes, whose time
 * turns up in the caller on the other. That also covers one that was renamed or split off.
 */
void fold_inlined(Profiles *profiles);
