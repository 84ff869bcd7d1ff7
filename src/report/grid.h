/* Text for a terminal: aligned columns and wrapped paragraphs. All of it is made printable. */
#pragma once

#include "base/error.h"

typedef struct Grid Grid;

Grid *grid_new(void);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

void grid_row(Grid *grid);
void grid_left(Grid *grid, const char *text);
void grid_right(Grid *grid, const char *text);
/* As those two, but they free the text. */
void grid_take_left(Grid *grid, char *text);
void grid_take_right(Grid *grid, char *text);
int grid_width(const Grid *grid, int gap);
void grid_print(const Grid *grid, GString *out, int indent, int gap);

/* Wraps at spaces; lines after the first are indented by `hang`. */
void print_wrapped(GString *out, int width, int indent, int hang, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
/* The terminal's width, within what reads well; 80 for a pipe. */
int output_width(void);
