/* A plan's claims, and what a replay found of the original's conclusions. */
#pragma once

#include "report/terminal.h"

void print_replay(const Page *page);
