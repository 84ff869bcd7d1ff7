/* What the kinds of chart share: text that is measured before it is placed, and marks. */
#pragma once

#include "report/chart/chart.h"

#define CHART_WIDE 1000
#define CHART_MEDIUM 660
#define CHART_NARROW 328
#define FONT_SIZE 12
#define LINE_HEIGHT 16
#define INK "#1d2430"
#define FAINT_INK "#596273"
#define GRID_INK "#e3e6eb"

typedef struct {
    GString *out;
    double width;
    double y; /* all above this is drawn */
} Canvas;

typedef enum {
    TEXT_PLAIN = 0,
    TEXT_MIDDLE = 1,
    TEXT_END = 2,
    TEXT_FAINT = 4,
    TEXT_BOLD = 8,
} TextStyle;

/* Appends text so that HTML and XML read it as text, in an element or an attribute. */
void append_markup_text(GString *out, const char *text, bool keep_lines);

/* The reader's font is unknown, so this is the width in the widest common one. */
double label_width(const char *text, int style);
/* Lines that fit the width; the last ends in an ellipsis if there would be more. */
GStrv label_wrap(const char *text, int style, double width, guint most_lines);

/* `y` is the middle of the line. */
void draw_text(Canvas *canvas, double x, double y, int style, const char *text);
/* Wraps across the whole width, and moves down. */
void draw_paragraph(Canvas *canvas, int style, guint most_lines, const char *text);
void draw_line(Canvas *canvas, double x1, double y1, double x2, double y2, const char *colour);
void draw_box(Canvas *canvas, double x, double y, double width, double height, const char *fill);
/* Each colour has its own shape, so that lines differ on grey paper too. */
void draw_marker(Canvas *canvas, double x, double y, int colour);
void draw_tip(Canvas *canvas, const char *tip);
const char *colour_code(int colour);
