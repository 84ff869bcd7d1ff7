#include "import/harness/lines.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "import/cell.h"

#define SHORTEST_RULE 3

Lines lines_of(const ImportInput *input)
{
    return (Lines){.next = input->text,
                   .end = input->text + input->length,
                   .text = g_string_new(NULL),
                   .words = g_ptr_array_new(),
                   .cut = g_string_new(NULL)};
}

void lines_clear(Lines *lines)
{
    g_string_free(lines->text, true);
    g_string_free(lines->cut, true);
    g_ptr_array_unref(lines->words);
}

static const char *after_escape(const char *p, const char *end)
{
    for (p += 2; p < end && (g_ascii_isdigit(*p) || *p == ';' || *p == '?');)
        p++;
    return p + (p < end && g_ascii_isalpha(*p));
}

/* GitHub Actions starts each line of a log with the time, as 2026-06-07T07:39:58.2348128Z. */
static const char *after_timestamp(const char *line)
{
    const char *p =
        text_after(line, TEXT_BYTE_ORDER_MARK) ? line + strlen(TEXT_BYTE_ORDER_MARK) : line;

    for (const char *shape = "0000-00-00T00:00:00.0000000Z "; *shape; shape++, p++) {
        if (*shape == '0' ? !g_ascii_isdigit(*p) : *p != *shape)
            return line;
    }
    return p;
}

static void copy_line(Lines *lines)
{
    const char *p = after_timestamp(lines->next);

    g_string_truncate(lines->text, 0);
    lines->indented = false;
    while (p < lines->end && *p != '\n' && *p != '\r') {
        bool no_break = *p == '\xc2' && p[1] == '\xa0', blank = no_break || *p == ' ' || *p == '\t';
        if (*p == '\033' && p[1] == '[') {
            p = after_escape(p, lines->end);
            continue;
        }
        /* Files that were joined keep their marks. */
        if (*p == *TEXT_BYTE_ORDER_MARK && text_after(p, TEXT_BYTE_ORDER_MARK)) {
            p += strlen(TEXT_BYTE_ORDER_MARK);
            continue;
        }
        if (blank && !lines->text->len)
            lines->indented = true;
        else
            g_string_append_c(lines->text, blank ? ' ' : *p);
        p += 1 + no_break;
    }
    lines->terminated = p < lines->end;
    p += text_after(p, "\r\r\n") ? 3 : text_after(p, "\r\n") ? 2 : lines->terminated;
    lines->next = p;
}

bool lines_next(Lines *lines)
{
    if (lines->next >= lines->end)
        return false;
    copy_line(lines);
    lines->number++;
    g_string_truncate(lines->text, strlen(g_strchomp(lines->text->str)));
    g_string_assign(lines->cut, lines->text->str);
    g_ptr_array_set_size(lines->words, 0);
    for (char *p = lines->cut->str; *p;) {
        g_ptr_array_add(lines->words, p);
        for (p += strcspn(p, " "); *p == ' '; p++)
            *p = '\0';
    }
    return true;
}

const char *lines_word(const Lines *lines, int place)
{
    place += place < 0 ? lines_count(lines) : 0;
    return place >= 0 && place < lines_count(lines) ? lines->words->pdata[place] : "";
}

static size_t offset_of(const Lines *lines, int place)
{
    return place < lines_count(lines) ? (size_t)(lines_word(lines, place) - lines->cut->str)
                                      : lines->text->len;
}

char *lines_between(const Lines *lines, int first, int end)
{
    if (first < 0 || end <= first)
        return g_strdup("");

    size_t start = offset_of(lines, first);
    return g_strchomp(g_strndup(lines->text->str + start, offset_of(lines, end) - start));
}

int lines_find(const Lines *lines, const char *word)
{
    for (int i = 0; i < lines_count(lines); i++) {
        if (text_equal(lines_word(lines, i), word))
            return i;
    }
    return -1;
}

bool lines_is_rule(const Lines *lines, char character)
{
    return lines->text->len >= SHORTEST_RULE &&
           strspn(lines->text->str, (char[]){character, '\0'}) == lines->text->len;
}

bool lines_any(const ImportInput *input, const char *marker, bool (*test)(const Lines *lines))
{
    if (input->json)
        return false;

    g_auto(Lines) lines = lines_of(input);
    for (const char *at;
         (at = memmem(lines.next, lines.end - lines.next, marker, strlen(marker)));) {
        while (at > lines.next && at[-1] != '\n' && at[-1] != '\r')
            at--;
        lines.next = at;
        if (lines_next(&lines) && test(&lines))
            return true;
    }
    return false;
}

char *output_with(const char *output, size_t length, const char *const *markers)
{
    for (; *markers; markers++) {
        if (memmem(output, length, *markers, strlen(*markers)))
            return g_utf8_make_valid(output, (gssize)length);
    }
    return NULL;
}

double word_number(const char *word)
{
    CellNumber number;

    return *word && !word[strspn(word, "0123456789.,eE+-")] && cell_number(word, &number)
               ? number.as[DECIMAL_POINT]
               : NAN;
}

bool word_is_count(const char *word)
{
    return *word && !word[strspn(word, "0123456789")];
}
