/* What one cell of a log says, in the ways that people and spreadsheets write it. */
#pragma once

#include "table/table.h"

typedef enum { DECIMAL_POINT, DECIMAL_COMMA, DECIMAL_MARKS } DecimalMark;

typedef enum { QUANTITY_NONE, QUANTITY_TIME, QUANTITY_SIZE, QUANTITY_FRACTION } Quantity;

typedef struct {
    Quantity of;
    double size; /* in seconds, in bytes, or as a fraction */
} Unit;

typedef struct {
    double as[DECIMAL_MARKS]; /* NaN under a mark with which it is no number */
    Unit unit;                /* that it is written with */
    bool may_be_time_of_day;
} CellNumber;

/* Takes thousands separators, exponents, a unit, and durations such as 0:01.5 and 0m1.5s. */
bool cell_number(const char *text, CellNumber *number);
/* Empty, or a word such as NA. */
bool cell_is_missing(const char *text);
/* Such as nan, inf or a spreadsheet's #DIV/0!: a value was computed, and came to no number. */
bool cell_is_not_finite(const char *text);
/* The outcome that a word such as ok, FAILED or timeout names; ROW_STATUSES if it names none. */
RowStatus cell_status(const char *text);
bool cell_is_one_of(const char *text, const char *const *words);
/* The length in seconds of a unit such as ms; 0 if it is no unit of time. */
double seconds_in_unit(const char *unit);
/* Of QUANTITY_NONE if it is no unit of time or size, and no percent sign. */
Unit unit_named(const char *name);
/* The one spelling of a column's name: "Val Loss" is val_loss, and "Time (ms)" is time_ms. */
char *column_name(const char *heading);
