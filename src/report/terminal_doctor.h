#pragma once

#include "report/terminal.h"

void print_checkup(GString *out, const cJSON *checkup, int width);
