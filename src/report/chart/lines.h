/* One quantity against another. */
#pragma once

#include "report/chart/canvas.h"

void draw_lines(Canvas *canvas, const Chart *chart);
