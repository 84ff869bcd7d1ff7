/* A chart drawn as SVG. */
#pragma once

#include "report/chart/chart.h"

/* An <svg> element for a page, laid out for this width. */
void chart_draw(GString *out, const Chart *chart, int width);
/* An SVG file, with the title and caption. */
void chart_draw_file(GString *out, const Chart *chart);
