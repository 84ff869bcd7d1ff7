#include "report/writers/markdown.h"

#include <string.h>

#include "base/text.h"

static bool is_inside_word(const char *text, const char *at)
{
    return at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
}

/* Whether this character, here, could start markup, a list, a link or an emoji. */
static bool needs_escape(const char *text, const char *at)
{
    switch (*at) {
    case '_':
        return !is_inside_word(text, at);
    case '-':
    case '+':
        return at == text;
    case ':':
        return at[1] && at[1] != ' ';
    case '.':
    case ')':
        return (at == text + strspn(text, G_CSET_DIGITS) && (!at[1] || at[1] == ' ')) ||
               (at - text >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0);
    default:
        return strchr("\\`*[]<>|~&#$@", *at) != NULL;
    }
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *line = g_strstrip(text_printable(text, false));

    for (const char *p = line; *p; p++) {
        if (needs_escape(line, p))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *p);
    }
}

static void write_line(GString *out, const char *before, const char *text, const char *after)
{
    g_string_append(out, before);
    append_text(out, text);
    g_string_append(out, after);
}

/* Indented, so that there is no fence for the text to close. */
static void write_code(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text, true);
    g_auto(GStrv) lines = g_strsplit(printable, "\n", -1);

    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "    %s\n", *line);
    g_string_append_c(out, '\n');
}

static void write_table(GString *out, const TextTable *table)
{
    guint columns = count_columns(table);
    bool headed = table->columns->len;

    for (guint c = 0; c < columns; c++)
        write_line(out, "| ", headed ? column_at(table, c)->heading : "", " ");
    g_string_append(out, "|\n");
    for (guint c = 0; c < columns; c++)
        g_string_append(out, headed && (column_at(table, c)->style & COLUMN_NUMERIC) ? "| ---: "
                                                                                     : "| --- ");
    g_string_append(out, "|\n");
    for (guint row = 0; row < count_rows(table); row++) {
        for (guint c = 0; c < columns; c++)
            write_line(out, "| ", cell_at(table, row, c)->text, " ");
        g_string_append(out, "|\n");
    }
    g_string_append_c(out, '\n');
}

static void write_image(GString *out, const Chart *chart, const char *link)
{
    write_line(out, "![", chart->title, "](");
    g_string_append_printf(out, "%s)\n\n", link);
}

void write_markdown(GString *out, const Document *document, const cJSON *links)
{
    static const char *const openings[] = {
        [BLOCK_HEADING] = "## ", [BLOCK_SUBHEADING] = "### ", [BLOCK_PARAGRAPH] = "",
        [BLOCK_REMARK] = "",     [BLOCK_CAUTION] = "> ",      [BLOCK_FOLD] = "#### ",
        [BLOCK_ITEM] = "- ",     [BLOCK_GAP] = NULL,
    };

    write_line(out, "# ", document->title, "\n\n");
    guint i = 0;
    for (; i < document->blocks->len && document_block(document, i)->preface; i++)
        write_line(out, "", document_block(document, i)->text, "\n\n");
    write_line(out, "**", document->headline, "**\n\n");
    for (; i < document->blocks->len; i++) {
        const Block *block = document_block(document, i);
        if (block->table)
            write_table(out, block->table);
        else if (block->kind == BLOCK_CODE)
            write_code(out, block->text);
        else if (block->chart)
            write_image(out, block->chart, json_text(links, block->chart->name));
        else if (openings[block->kind])
            write_line(out, openings[block->kind], block->text, "\n\n");
    }
    g_string_truncate(out, out->len - 1);
}

/* Between more backticks than it has in a row. */
static void write_inline_code(GString *out, const char *text)
{
    g_autofree char *line = text_printable(text, false);
    size_t longest = 0;

    for (const char *p = line; *p; p++)
        longest = MAX(longest, strspn(p, "`"));

    g_autofree char *fence = g_strnfill(longest + 1, '`');
    const char *gap = longest ? " " : "";
    g_string_append_printf(out, " %s%s%s%s%s\n", fence, gap, line, gap, fence);
}

void write_tight_markdown(GString *out, const Document *document)
{
    write_line(out, "### ", document->title, "\n");
    write_line(out, "", document->headline, "\n\n");
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document_block(document, i);
        if (block->table)
            write_table(out, block->table);
        else if (block->kind == BLOCK_CODE)
            write_inline_code(g_string_truncate(out, out->len - 1), block->text);
        else if (block->kind == BLOCK_ITEM)
            write_line(out, "- ", block->text, "\n");
        else
            write_line(out, "", block->text, "\n\n");
    }
    if (g_str_has_suffix(out->str, "\n\n"))
        g_string_truncate(out, out->len - 1);
}
