/* Axes: their extent, their ticks and their titles. */
#pragma once

#include "report/chart/canvas.h"

/* An axis fitted to its values and to a stretch of the canvas. */
typedef struct {
    Axis axis;
    double low, high;
    double from, to;
    bool live; /* a page's script may fit it again, so its marks carry their values */
} Ruler;

typedef struct {
    double at;
    char label[32];
} Tick;

Ruler ruler_new(Axis axis);
/* Ignores what the axis cannot show. */
void ruler_include(Ruler *ruler, double value);
/* Leaves a little room beyond the values; an end at zero stays there. */
void ruler_pad(Ruler *ruler);
bool ruler_holds(const Ruler *ruler, double value);
/* Kept within the ruler. */
double ruler_place(const Ruler *ruler, double value);
/* Round values, few enough that their labels stay apart. */
GArray *ruler_ticks(const Ruler *ruler, bool vertical);
char *ruler_title(const Ruler *ruler);
/* Grid lines from `top` down to the canvas's y, then the labels and the title below. */
void draw_bottom_axis(Canvas *canvas, const Ruler *ruler, double top);

/*
 * For a live ruler, these write what report.js needs: a group that says how the ruler is fitted,
 * and an attribute with the values at which an element is placed.
 */
void draw_scale(Canvas *canvas, const Ruler *ruler, bool vertical);
void append_values(Canvas *canvas, const Ruler *ruler, const double *values, guint count);
/* A whisker, `across` the ruler from its start. An end that is off the axis has an arrowhead. */
void draw_interval(Canvas *canvas, const Ruler *ruler, bool vertical, double across, double low,
                   double high, const char *colour);
