#include "report/writers/pdf.h"

#include <math.h>

#include "base/fs.h"
#include "base/helper.h"
#include "base/paths.h"
#include "base/text.h"
#include "report/chart/canvas.h"
#include "report/chart/svg.h"

#define HELPER "ckx-pdf"
#define TEXT_POINTS 8.0
#define POINTS_IN_INCH 72.0
#define LEAST_INCHES 2
#define MOST_INCHES 20
#define TITLE_LINES 3
#define TITLE_GAP 6

const StructType pdf_request_type =
    STRUCT_TYPE(PdfRequest, {FIELD(PdfRequest, drawings)}, {FIELD(PdfRequest, width)},
                {FIELD(PdfRequest, pdf)});

bool pdf_read_width(const char *text, double *points, GError **err)
{
    static const struct {
        const char *name;
        double in_inch;
    } units[] = {{"mm", 25.4}, {"cm", 2.54}, {"in", 1}, {"pt", 72.27}}; /* TeX's point */
    char *unit;
    double number = g_ascii_strtod(text, &unit);

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double inches = number / units[i].in_inch;
        if (text_equal(unit, units[i].name) && inches >= LEAST_INCHES && inches <= MOST_INCHES) {
            *points = inches * POINTS_IN_INCH;
            return true;
        }
    }
    return fail_usage(err, "--width must be from %din to %din, in mm, cm, in or pt, not \"%s\"",
                      LEAST_INCHES, MOST_INCHES, text);
}

static char *draw_title(const char *title, int width)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Canvas canvas = {.out = text, .width = width};

    draw_paragraph(&canvas, TEXT_BOLD, TITLE_LINES, title);
    return g_strdup_printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
                           "font-size=\"%d\" fill=\"" INK "\">%s</svg>",
                           width, canvas.y + TITLE_GAP, FONT_SIZE, text->str);
}

bool write_pdf(GString *out, const Chart *chart, const char *title, double width, GError **err)
{
    g_autofree char *helper = path_of_helper(HELPER);
    int pixels = (int)round(width * FONT_SIZE / TEXT_POINTS);

    if (!fs_exists(helper))
        return fail(err, "this ckx was built without librsvg (Debian: librsvg2-dev), which draws "
                         "PDFs; --output=FILE.svg gives the same chart");

    g_autoptr(PdfRequest) request = pdf_request_new();
    GString *svg = g_string_new(NULL);
    chart_draw(svg, chart, pixels);
    request->width = width;
    if (title)
        list_add(&request->drawings, draw_title(title, pixels));
    list_add(&request->drawings, g_string_free(svg, false));

    g_autoptr(PdfRequest) answer =
        helper_call(HELPER, "draw", &pdf_request_type, request, &pdf_request_type, err);
    if (!answer)
        return false;

    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(answer->pdf ? answer->pdf : "", &length);
    g_string_append_len(out, (char *)bytes, (gssize)length);
    return length || fail(err, "%s drew nothing", helper);
}
