/* A plan's side-by-side table and the answers to its questions. */
#pragma once

#include "report/terminal.h"

void print_study(const Page *page);
