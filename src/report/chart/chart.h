/* A chart as data. It borrows all its text. */
#pragma once

#include "base/json.h"

/* As many as can be told apart by colour. The last is grey, for "other". */
#define CHART_COLOURS 8
#define COLOUR_BLUE 0
#define COLOUR_ORANGE 1
#define COLOUR_RED 5
#define COLOUR_GREY 7

typedef enum {
    CHART_BARS,  /* a row for each value, from zero */
    CHART_DOTS,  /* a row for each value, on an axis that need not reach zero */
    CHART_SPANS, /* rows of stretches: stacked bars, or a timeline */
    CHART_LINES,
    CHART_FLAME, /* rows of spans too: see flame.h */
} ChartKind;

typedef struct {
    const char *name;
    const char *unit; /* "" if unknown; NULL if the name is the unit, as "epoch" is */
    bool log, whole;
} Axis;

typedef struct {
    double from, to;
    int colour;
    const char *tip;
} Span;

typedef struct {
    const char *heading; /* starts a group of rows */
    const char *label, *note, *tip;
    int colour;
    bool faded; /* its figures are not to be relied on */
    double value, low, high;
    const cJSON *samples;
    GArray *spans;
} ChartRow;

typedef struct {
    double x, y, low, high;
    const char *tip;
} ChartPoint;

typedef enum { LINE_JOINED, LINE_POINTS, LINE_FITTED } LineStyle;

typedef struct {
    int colour;
    LineStyle style;
    GArray *points;
} ChartLine;

typedef struct {
    const char *name; /* what --chart calls it */
    const char *title, *caption;
    ChartKind kind;
    bool panel;   /* one of several small charts side by side */
    bool stacked; /* each span starts where the one before it ends */
    Axis x, y;
    Span shaded;                       /* a stretch of every row, unless it is empty */
    double reference, margin;          /* a line across the rows, and a band around it */
    const char *legend[CHART_COLOURS]; /* by colour */
    GArray *rows, *lines;
} Chart;

Chart *chart_new(ChartKind kind, const char *name, const char *title);
void chart_free(Chart *chart);
/* The row or line is valid until the next is added. */
ChartRow *chart_add_row(Chart *chart, const char *label);
ChartLine *chart_add_line(Chart *chart, int colour, LineStyle style);
/* Whether hiding a series on a page fits the axis to the rest. */
bool chart_rescales(const Chart *chart);
void row_add_span(ChartRow *row, Span span);
void line_add_point(ChartLine *line, ChartPoint point);
