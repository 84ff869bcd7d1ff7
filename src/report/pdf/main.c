/* ckx-pdf, which keeps librsvg and cairo out of ckx's start. */
#include <cairo-pdf.h>
#include <fontconfig/fontconfig.h>
#include <librsvg/rsvg.h>
#include <string.h>

#include "base/helper.h"
#include "base/notice.h"
#include "base/text.h"
#include "report/writers/pdf.h"

/* The unseen marks that a pointer rests on would each be a group with transparency. */
#define STYLE "text { font-family: sans-serif } [opacity='0'] { display: none }"

#ifdef __SANITIZE_ADDRESS__
/* Fontconfig and Pango keep their caches to the end, behind pointers that LSan cannot follow. */
const char *__lsan_default_options(void)
{
    return "detect_leaks=0";
}
#endif

static bool has_glyph(gunichar c)
{
    const FcFontSet *fonts = FcConfigGetFonts(NULL, FcSetSystem);
    FcCharSet *characters;

    for (int i = 0; fonts && i < fonts->nfont; i++)
        if (FcPatternGetCharSet(fonts->fonts[i], FC_CHARSET, 0, &characters) == FcResultMatch &&
            FcCharSetHasChar(characters, c))
            return true;
    return false;
}

/* librsvg would draw boxes, and say nothing. */
static bool check_fonts(const GPtrArray *drawings, GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);

    if (!has_glyph('0'))
        return fail(err, "a PDF needs a font, and none is installed (Debian: fonts-dejavu-core)");
    LIST_EACH (const char, svg, drawings) {
        for (const char *p = svg; *p; p = g_utf8_next_char(p)) {
            gunichar c = g_utf8_get_char(p);
            if (c >= 0x80 && g_hash_table_add(seen, GUINT_TO_POINTER(c)) && !has_glyph(c))
                g_ptr_array_add(missing, g_ucs4_to_utf8(&c, 1, NULL, NULL, NULL));
        }
    }

    g_autofree char *list = texts_briefly(missing);
    if (missing->len)
        warn("no font here has %s; install one, or use --rename", list);
    return true;
}

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static RsvgRectangle size_of(RsvgHandle *drawing)
{
    RsvgRectangle size = {0};

    rsvg_handle_get_intrinsic_size_in_pixels(drawing, &size.width, &size.height);
    return size;
}

static bool draw_page(const GPtrArray *drawings, double width, GByteArray *bytes, GError **err)
{
    double scale = width / size_of(drawings->pdata[0]).width, height = 0;
    g_autoptr(GError) problem = NULL;

    LIST_EACH (RsvgHandle, drawing, drawings)
        height += size_of(drawing).height * scale;

    cairo_surface_t *page = cairo_pdf_surface_create_for_stream(collect, bytes, width, height);
    /* pdfTeX warns of a version newer than its own. With a fixed date, a chart is always one file.
     */
    cairo_pdf_surface_restrict_to_version(page, CAIRO_PDF_VERSION_1_4);
    cairo_pdf_surface_set_metadata(page, CAIRO_PDF_METADATA_CREATE_DATE, "1970-01-01T00:00:00Z");

    cairo_t *pen = cairo_create(page);
    cairo_scale(pen, scale, scale);
    LIST_EACH (RsvgHandle, drawing, drawings) {
        RsvgRectangle size = size_of(drawing);
        if (!rsvg_handle_render_document(drawing, pen, &size, &problem))
            break;
        cairo_translate(pen, 0, size.height);
    }
    cairo_destroy(pen);
    cairo_surface_finish(page);

    cairo_status_t status = cairo_surface_status(page);
    cairo_surface_destroy(page);
    return (!problem && status == CAIRO_STATUS_SUCCESS) ||
           fail(err, "cannot draw the chart: %s",
                problem ? problem->message : cairo_status_to_string(status));
}

static bool read_drawings(const GPtrArray *texts, GPtrArray *drawings, GError **err)
{
    LIST_EACH (const char, svg, texts) {
        g_autoptr(GError) problem = NULL;
        RsvgHandle *drawing = rsvg_handle_new_from_data((const guint8 *)svg, strlen(svg), &problem);
        if (drawing)
            g_ptr_array_add(drawings, drawing);
        if (!drawing ||
            !rsvg_handle_set_stylesheet(drawing, (const guint8 *)STYLE, strlen(STYLE), &problem))
            return fail(err, "cannot read the chart: %s", problem->message);
    }
    return true;
}

static cJSON *serve(const char *action, const cJSON *json, GError **err)
{
    g_autoptr(PdfRequest) request = pdf_request_read(json);
    g_autoptr(GPtrArray) drawings = g_ptr_array_new_with_free_func(g_object_unref);
    g_autoptr(GByteArray) bytes = g_byte_array_new();

    if (!text_equal(action, "draw") || !list_length(request->drawings) || !(request->width > 0)) {
        error_set(err, CKX_USAGE, "ckx-pdf has no action \"%s\"", action);
        return NULL;
    }
    if (!read_drawings(request->drawings, drawings, err) || !check_fonts(request->drawings, err) ||
        !draw_page(drawings, request->width, bytes, err))
        return NULL;

    g_autoptr(PdfRequest) answer = pdf_request_new();
    answer->pdf = g_base64_encode(bytes->data, bytes->len);
    return pdf_request_json(answer);
}

int main(int argc, char **argv)
{
    return helper_serve(argc, argv, serve);
}
