/* What a program's timer file means: numbers are metrics, lists of numbers series, layers parts. */
#pragma once

#include "table/table.h"

typedef void NumberVisitor(const char *name, double value, void *data);
/* Calls back for every number in a timer file, nested ones under dotted names. */
void timer_each_number(const cJSON *timer, NumberVisitor *visit, void *data);
/* Adds a timer file's numbers, parts and series to a row. */
void timer_add_to_row(Table *table, TableVariant *variant, guint row, const cJSON *timer);
