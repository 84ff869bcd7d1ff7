#include "report/writers/html.h"

#include <math.h>
#include <string.h>

#include "report/chart/canvas.h"
#include "report/chart/svg.h"

#define ROWS_WITHOUT_SCROLLING 20
#define LONG_HEADLINE 150
#define LONG_CELL 26

/* report.css and report.js, which the build turns into C. */
extern const unsigned char report_css[], report_js[];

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
    g_autofree char *style = source_hash(report_css), *script = source_hash(report_js);

    g_string_append_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'sha256-%s'; script-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
        style, script);
    write_element(out, "title", NULL, document->title);
    g_string_append_printf(out, "<style>%s</style>\n</head>\n", report_css);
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

static void write_cell(GString *out, const Cell *cell, bool numeric, const char *label)
{
    g_string_append(out, numeric                          ? "<td class=\"n\""
                         : strlen(cell->text) > LONG_CELL ? "<td class=\"wraps\""
                                                          : "<td");
    if (isfinite(cell->number))
        g_string_append_printf(out, " data-sort=\"%.9g\"", cell->number);
    if (label) {
        g_string_append(out, " data-label=\"");
        append_markup_text(out, label, false);
        g_string_append_c(out, '"');
    }
    g_string_append_c(out, '>');
    append_markup_text(out, cell->text, true);
    g_string_append(out, "</td>");
}

static void write_table(GString *out, const TextTable *table)
{
    guint columns = count_columns(table);
    /* What a narrow terminal gives as lines, a phone does too. */
    bool cards = table->layout == LAYOUT_LINES || table->layout == LAYOUT_GRID_OR_LINES;

    g_string_append_printf(out, "<div class=\"table%s%s\" tabindex=\"0\"><table>\n<thead><tr>",
                           count_rows(table) > ROWS_WITHOUT_SCROLLING ? " long" : "",
                           cards ? " cards" : "");
    for (guint c = 0; c < columns; c++)
        write_element(out, "th", column_at(table, c)->style & COLUMN_NUMERIC ? "n" : NULL,
                      column_at(table, c)->heading);
    g_string_append(out, "</tr></thead>\n<tbody>\n");
    for (guint row = 0; row < count_rows(table); row++) {
        g_string_append(out, "<tr>");
        for (guint c = 0; c < columns; c++)
            write_cell(out, cell_at(table, row, c), column_at(table, c)->style & COLUMN_NUMERIC,
                       cards && c ? column_at(table, c)->heading : NULL);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
    if (count_rows(table) > ROWS_WITHOUT_SCROLLING)
        g_string_append_printf(
            out, "<p class=\"remark scrolls\">The table scrolls: it has %u rows.</p>\n",
            count_rows(table));
}

static void write_facts(GString *out, const TextTable *table)
{
    g_string_append(out, table->layout == LAYOUT_LINES ? "<dl class=\"answers\">\n" : "<dl>\n");
    for (guint i = 0; i < table->cells->len; i++)
        write_element(out, i % 2 ? "dd" : "dt", NULL, g_array_index(table->cells, Cell, i).text);
    g_string_append(out, "</dl>\n");
}

static void write_block(GString *out, const Block *block)
{
    static const char *const elements[][2] = {
        [BLOCK_HEADING] = {"h2"},           [BLOCK_SUBHEADING] = {"h3"},
        [BLOCK_PARAGRAPH] = {"p"},          [BLOCK_REMARK] = {"p", "remark"},
        [BLOCK_CAUTION] = {"p", "caution"}, [BLOCK_CODE] = {"pre"},
        [BLOCK_FOLD] = {"summary"},         [BLOCK_ITEM] = {"li"},
    };

    g_string_append(out, block->kind == BLOCK_FOLD ? "<details>" : "");
    if (block->chart)
        write_chart(out, block->chart);
    else if (block->table)
        (block->table->columns->len ? write_table : write_facts)(out, block->table);
    else if (block->kind == BLOCK_FOLD_END)
        g_string_append(out, "</details>\n");
    else if (block->text)
        write_element(out, elements[block->kind][0], elements[block->kind][1], block->text);
}

/* The tags that open and close a run of such blocks. */
static const char *const *container_of(const Block *block)
{
    static const char *const none[] = {"", ""}, *const list[] = {"<ul>\n", "</ul>\n"},
                             *const panels[] = {"<div class=\"panels\">\n", "</div>\n"};

    return !block                                ? none
           : block->kind == BLOCK_ITEM           ? list
           : block->chart && block->chart->panel ? panels
                                                 : none;
}

void write_html(GString *out, const Document *document)
{
    const char *const *container = container_of(NULL);
    guint i = 0;

    write_head(out, document);
    g_string_append(out, "<body>\n<main>\n");
    write_element(out, "p", "title", document->title);
    for (; i < document->blocks->len && document_block(document, i)->preface; i++)
        write_element(out, "p", "preface", document_block(document, i)->text);
    write_element(out, "h1", g_utf8_strlen(document->headline, -1) > LONG_HEADLINE ? "long" : NULL,
                  document->headline);
    for (; i < document->blocks->len; i++) {
        const Block *block = document_block(document, i);
        if (container != container_of(block))
            g_string_append_printf(out, "%s%s", container[1], container_of(block)[0]);
        container = container_of(block);
        write_block(out, block);
    }
    g_string_append_printf(out, "%s</main>\n<script>%s</script>\n</body>\n</html>\n", container[1],
                           report_js);
}
