/* A chart as a PDF, by way of SVG and the program ckx-pdf. */
#pragma once

#include "base/fields.h"
#include "report/chart/chart.h"

/* In points: a column of ACM's two, and a little less than IEEE's. */
#define PDF_COLUMN_WIDTH 240

typedef struct {
    GPtrArray *drawings; /* SVG, of one width, from the top of the page down */
    double width;        /* in points */
    char *pdf;           /* the answer, in base 64 */
} PdfRequest;
DECLARE_STRUCT(PdfRequest, pdf_request)

/* Reads "85mm", "8.5cm", "3.3in" or "240pt". */
bool pdf_read_width(const char *text, double *points, GError **err);
/* The title may be NULL. The text has the same size at any width. */
bool write_pdf(GString *out, const Chart *chart, const char *title, double width, GError **err);
