/* Axes: their extent, their ticks and their titles. */
#pragma once

#include "report/chart/canvas.h"

/* An axis fitted to its values and to a stretch of the canvas. */
typedef struct {
    Axis axis;
    double low, high;
    double from, to;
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
