/* Fitted lines and scaling exponents: one table for each metric and factor. */
#pragma once

#include "report/terminal.h"

void print_trends(const Page *page);
