#include "link/script.h"

#include <string.h>

#include "base/random.h"
#include "base/words.h"
#include "stats/places.h"

#define PLACE_BYTES (LINE_BYTES / PLACES)
#define LINES_IN_PAGE 64
/* Gaps are small, so that a program of many files stays about as compact as it was. */
#define LINES_IN_GAP 3

/* With a wildcard in it, a name is only matched, and is not opened as one more input. */
static char *as_pattern(const char *name, size_t length)
{
    char *pattern =
        g_strcanon(g_strndup(name, length), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._/", '?');

    if (length)
        pattern[length - 1] = '?';
    return pattern;
}

static char *member_pattern(const char *archive, size_t length, const char *member, size_t size)
{
    g_autofree char *outer = as_pattern(archive, length), *inner = as_pattern(member, size);
    return g_strconcat(outer, ":", inner, NULL);
}

/* GNU ld writes "(archive)member", and lld "archive(member)". */
static char *pattern_of(const char *line)
{
    const char *open = strrchr(line, '('), *close = strrchr(line, ')');

    if (*line == '(' && close && close[1])
        return member_pattern(line + 1, close - line - 1, close + 1, strlen(close + 1));
    if (open && open > line && close > open + 1 && !close[1])
        return member_pattern(line, open - line, open + 1, close - open - 1);
    /* The start-up files stay in .text, which must not be empty. */
    return g_regex_match_simple(
               "\\.(a|so)(\\.[0-9.]+)?$|(^|/)(.?crt[1in]|crt(begin|end).?)\\.o$|: ", line,
               G_REGEX_RAW, 0)
               ? NULL
               : as_pattern(line, strlen(line));
}

GStrv layout_inputs(const char *trace)
{
    g_auto(GStrv) lines = text_split(trace, "\n");
    GPtrArray *patterns = g_ptr_array_new();

    WORDS_EACH (line, lines) {
        char *pattern = pattern_of(line);
        if (pattern)
            g_ptr_array_add(patterns, pattern);
    }
    g_ptr_array_add(patterns, NULL);
    return (GStrv)g_ptr_array_free(patterns, false);
}

/* Code that is aligned to 16 bytes starts at the place; other code up to 15 bytes before it. */
static void add_gap(GString *script, uint64_t *state, int place, uint32_t lines)
{
    uint32_t gap = LINE_BYTES * (1 + random_below(state, lines)) + PLACE_BYTES * (uint32_t)place;

    g_string_append_printf(script, "    . = ALIGN(%d) + %u;\n", LINE_BYTES,
                           gap - random_below(state, PLACE_BYTES));
}

static void add_piece(GString *script, uint64_t *state, int place, uint32_t lines,
                      const char *files, const char *sections)
{
    add_gap(script, state, place, lines);
    g_string_append_printf(script, "    %s(%s)\n", files, sections);
}

char *layout_script(GStrv inputs, uint64_t seed, int layout)
{
    GString *script = g_string_new(NULL);
    int count = (int)g_strv_length(inputs), places[PLACES];
    g_autofree int *order = g_new(int, count);

    random_order(&seed, places, PLACES);

    int place = places[place_of(layout)];
    uint64_t mixer = seed + (uint64_t)layout, state = random_next(&mixer);
    random_order(&state, order, count);
    g_string_append_printf(script, "SECTIONS {\n  .text.layout : ALIGN(%d) {\n", LINE_BYTES);
    /* What the compiler has grouped by how often it runs stays together. */
    add_piece(script, &state, place, LINES_IN_PAGE, "*",
              ".text.unlikely .text.unlikely.* .text.split.*");
    add_piece(script, &state, place, LINES_IN_GAP, "*", ".text.startup .text.startup.*");
    add_piece(script, &state, place, LINES_IN_GAP, "*", ".text.hot .text.hot.*");
    for (int i = 0; i < count; i++)
        add_piece(script, &state, place, LINES_IN_GAP, inputs[order[i]], ".text .text.*");
    /* Link-time optimisation makes objects whose names change with each link. */
    add_piece(
        script, &state, place, LINES_IN_GAP, "*",
        "EXCLUDE_FILE(*crt?.o *crtbegin*.o) .text EXCLUDE_FILE(*crt?.o *crtbegin*.o) .text.*");
    /* Sections with names of their own come after .text, and so move with it. */
    add_gap(script, &state, place, LINES_IN_GAP);
    return g_string_free(g_string_append(script, "  }\n} INSERT BEFORE .text;\n"), false);
}
