#include "report/page/html.h"

#include <math.h>
#include <string.h>

#include "report/chart/canvas.h"
#include "report/page/document.h"

#define ROWS_WITHOUT_SCROLLING 20
#define LONG_HEADLINE 150
#define LONG_CELL 26

/* page.css and page.js, which the build turns into C. */
extern const unsigned char page_css[], page_js[];

static void write_element(GString *out, const char *tag, const char *class, const char *text)
{
    g_string_append_printf(out, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
    append_markup_text(out, text, true);
    g_string_append_printf(out, "</%s>\n", tag);
}

static char *source_hash(const unsigned char *source)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize length = sizeof digest;

    g_checksum_update(checksum, source, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* The policy lets this one style and this one script in, and nothing out. */
static void write_head(GString *out, const Document *document)
{
    g_autofree char *style = source_hash(page_css), *script = source_hash(page_js);

    g_string_append_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'sha256-%s'; script-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
        style, script);
    write_element(out, "title", NULL, document->title);
    g_string_append_printf(out, "<style>%s</style>\n</head>\n", page_css);
}

/* A chart is laid out for each size of screen, since scaling one down would shrink its text. */
static void write_chart(GString *out, const Chart *chart)
{
    static const struct {
        const char *class;
        int width;
    } sizes[] = {{"wide", CHART_WIDE}, {"medium", CHART_MEDIUM}, {"narrow", CHART_NARROW}};

    g_string_append_printf(out, "<figure id=\"%s\">\n", chart->name);
    if (chart->panel)
        chart_draw(out, chart, CHART_NARROW);
    else
        write_element(out, "figcaption", NULL, chart->title);
    for (size_t i = 0; !chart->panel && i < G_N_ELEMENTS(sizes); i++) {
        g_string_append_printf(out, "<div class=\"%s\">", sizes[i].class);
        chart_draw(out, chart, sizes[i].width);
        g_string_append(out, "</div>\n");
    }
    if (chart->caption && !chart->panel)
        write_element(out, "p", "remark", chart->caption);
    g_string_append(out, "</figure>\n");
}

static void write_cell(GString *out, const Cell *cell, bool numeric)
{
    g_string_append(out, numeric                          ? "<td class=\"n\""
                         : strlen(cell->text) > LONG_CELL ? "<td class=\"wraps\""
                                                          : "<td");
    if (isfinite(cell->number))
        g_string_append_printf(out, " data-sort=\"%.9g\"", cell->number);
    g_string_append_c(out, '>');
    append_markup_text(out, cell->text, true);
    g_string_append(out, "</td>");
}

static void write_table(GString *out, const Sheet *sheet)
{
    guint columns = sheet_columns(sheet);

    g_string_append_printf(out, "<div class=\"sheet%s\" tabindex=\"0\"><table>\n<thead><tr>",
                           sheet_rows(sheet) > ROWS_WITHOUT_SCROLLING ? " long" : "");
    for (guint c = 0; c < columns; c++)
        write_element(out, "th", g_array_index(sheet->numeric, bool, c) ? "n" : NULL,
                      sheet->headings->pdata[c]);
    g_string_append(out, "</tr></thead>\n<tbody>\n");
    for (guint row = 0; row < sheet_rows(sheet); row++) {
        g_string_append(out, "<tr>");
        for (guint c = 0; c < columns; c++)
            write_cell(out, sheet_cell(sheet, row, c), g_array_index(sheet->numeric, bool, c));
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
    if (sheet_rows(sheet) > ROWS_WITHOUT_SCROLLING)
        g_string_append_printf(
            out, "<p class=\"remark scrolls\">The table scrolls: it has %u rows.</p>\n",
            sheet_rows(sheet));
}

static void write_facts(GString *out, const Sheet *sheet)
{
    g_string_append(out, "<dl>\n");
    for (guint i = 0; i < sheet->cells->len; i++)
        write_element(out, i % 2 ? "dd" : "dt", NULL, g_array_index(sheet->cells, Cell, i).text);
    g_string_append(out, "</dl>\n");
}

static void write_block(GString *out, const Block *block)
{
    static const char *const elements[][2] = {
        [BLOCK_HEADING] = {"h2"},           [BLOCK_SUBHEADING] = {"h3"},
        [BLOCK_PARAGRAPH] = {"p"},          [BLOCK_REMARK] = {"p", "remark"},
        [BLOCK_CAUTION] = {"p", "caution"}, [BLOCK_CODE] = {"pre"},
        [BLOCK_FOLD] = {"summary"},
    };

    g_string_append(out, block->kind == BLOCK_FOLD ? "<details>" : "");
    if (block->chart)
        write_chart(out, block->chart);
    else if (block->sheet)
        (block->sheet->headings->len ? write_table : write_facts)(out, block->sheet);
    else if (block->kind == BLOCK_FOLD_END)
        g_string_append(out, "</details>\n");
    else
        write_element(out, elements[block->kind][0], elements[block->kind][1], block->text);
}

void write_html(GString *out, const Document *document)
{
    bool in_panels = false;

    write_head(out, document);
    g_string_append(out, "<body>\n<main>\n");
    write_element(out, "p", "title", document->title);
    write_element(out, "h1", g_utf8_strlen(document->headline, -1) > LONG_HEADLINE ? "long" : NULL,
                  document->headline);
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document_block(document, i);
        bool is_panel = block->chart && block->chart->panel;
        if (is_panel != in_panels)
            g_string_append(out, is_panel ? "<div class=\"panels\">\n" : "</div>\n");
        in_panels = is_panel;
        write_block(out, block);
    }
    g_string_append_printf(out, "%s</main>\n<script>%s</script>\n</body>\n</html>\n",
                           in_panels ? "</div>\n" : "", page_js);
}
