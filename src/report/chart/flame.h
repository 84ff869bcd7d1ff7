/* A flame graph: a row of spans for each depth. A span's label is the first line of its tip. */
#pragma once

#include "report/chart/canvas.h"

void draw_flame(Canvas *canvas, const Chart *chart);
/* Paler than colour_code's, so that a label can be read on it. */
const char *flame_colour(int colour);
