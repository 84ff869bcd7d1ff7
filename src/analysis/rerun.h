/* One benchmark that has both of two variants which were recorded apart. */
#pragma once

#include "analysis/question.h"

/*
 * Its command line, for the folder in which they were recorded. NULL if one plan cannot say what
 * tells them apart, as with two machines or a file that has since been overwritten.
 */
char *rerun_command(const TableVariant *a, const TableVariant *b, const Question *question);
