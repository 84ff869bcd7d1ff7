/* Charts with a row for each thing: bars, dots with intervals, and spans. */
#pragma once

#include "report/chart/canvas.h"

void draw_rows(Canvas *canvas, const Chart *chart);
/* Whether any interval goes on beyond the axis. */
bool rows_leave_axis(const Chart *chart);
