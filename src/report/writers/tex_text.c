#include "report/writers/tex_text.h"

#include <string.h>

#include "base/text.h"

#define LONGEST_UNBROKEN 10

typedef struct {
    gunichar character;
    const char *tex;
} Spelling;

/* Brackets and stars would be read as part of a \\ or a rule that comes before them. */
static const Spelling in_text[] = {{'#', "\\#"},
                                   {'%', "\\%"},
                                   {'&', "\\&"},
                                   {'_', "\\_"},
                                   {'[', "{[}"},
                                   {'*', "{*}"},
                                   {'<', "\\textless{}"},
                                   {'>', "\\textgreater{}"},
                                   {'~', "\\textasciitilde{}"},
                                   {'^', "\\textasciicircum{}"},
                                   {'"', "\\texttt{\\char34}"},
                                   {'`', "\\`{}"},
                                   {0xa0, "~"},
                                   {U'–', "{--}"},
                                   {U'—', "{---}"},
                                   {U'‘', "{`}"},
                                   {U'’', "{'}"},
                                   {U'“', "{``}"},
                                   {U'”', "{''}"},
                                   {U'…', "\\dots{}"},
                                   {U'ß', "\\ss{}"},
                                   {U'æ', "\\ae{}"},
                                   {U'Æ', "\\AE{}"},
                                   {U'œ', "\\oe{}"},
                                   {U'Œ', "\\OE{}"},
                                   {U'ø', "\\o{}"},
                                   {U'Ø', "\\O{}"},
                                   {U'ł', "\\l{}"},
                                   {U'Ł', "\\L{}"},
                                   {U'ı', "\\i{}"},
                                   {0}};

/* LaTeX's text forms of these need a font that a small installation has only as a bitmap. */
static const Spelling in_maths[] = {{'$', "\\$"},
                                    {'\\', "\\backslash"},
                                    {'{', "\\{"},
                                    {'}', "\\}"},
                                    {'|', "|"},
                                    {U'−', "-"},
                                    {U'×', "\\times"},
                                    {U'±', "\\pm"},
                                    {U'·', "\\cdot"},
                                    {U'≤', "\\leq"},
                                    {U'≥', "\\geq"},
                                    {U'≈', "\\approx"},
                                    {U'→', "\\rightarrow"},
                                    {U'∞', "\\infty"},
                                    {U'°', "^\\circ"},
                                    {U'²', "^2"},
                                    {U'³', "^3"},
                                    {U'†', "^\\dagger"},
                                    {U'‡', "^\\ddagger"},
                                    {U'§', "^\\mathsection"},
                                    {U'¶', "^\\mathparagraph"},
                                    {U'µ', "\\mu"},
                                    {U'μ', "\\mu"},
                                    {U'α', "\\alpha"},
                                    {U'β', "\\beta"},
                                    {U'γ', "\\gamma"},
                                    {U'δ', "\\delta"},
                                    {U'ε', "\\varepsilon"},
                                    {U'η', "\\eta"},
                                    {U'θ', "\\theta"},
                                    {U'λ', "\\lambda"},
                                    {U'π', "\\pi"},
                                    {U'ρ', "\\rho"},
                                    {U'σ', "\\sigma"},
                                    {U'τ', "\\tau"},
                                    {U'φ', "\\varphi"},
                                    {U'ω', "\\omega"},
                                    {U'Δ', "\\Delta"},
                                    {U'Σ', "\\Sigma"},
                                    {U'Ω', "\\Omega"},
                                    {0}};

static const Spelling accents[] = {{0x300, "`"}, {0x301, "'"}, {0x302, "^"}, {0x303, "~"},
                                   {0x304, "="}, {0x306, "u"}, {0x307, "."}, {0x308, "\""},
                                   {0x30a, "r"}, {0x30b, "H"}, {0x30c, "v"}, {0x327, "c"},
                                   {0}};

static const char *spelling_of(const Spelling *spellings, gunichar c)
{
    while (spellings->character && spellings->character != c)
        spellings++;
    return spellings->tex;
}

static void append_character(GString *out, gunichar c)
{
    gunichar letter = 0, accent = 0;

    if (spelling_of(in_text, c))
        g_string_append(out, spelling_of(in_text, c));
    else if (spelling_of(in_maths, c))
        g_string_append_printf(out, "\\ensuremath{%s}", spelling_of(in_maths, c));
    else if (c < 0x80)
        g_string_append_c(out, (char)c);
    else if (g_unichar_decompose(c, &letter, &accent) && letter < 0x80 &&
             g_ascii_isalpha((char)letter) && spelling_of(accents, accent))
        g_string_append_printf(out, "\\%s{%s%c}", spelling_of(accents, accent),
                               letter == 'i' ? "\\" : "", (char)letter);
    else
        g_string_append_printf(out, TEX_CHARACTER "{%04X}", c);
}

void append_tex_text(GString *out, const char *text, bool breakable)
{
    g_autofree char *printable = text_printable(text, false), *composed = text_compose(printable);
    int unbroken = 0;

    for (const char *p = composed; *p; p = g_utf8_next_char(p)) {
        const char *next = g_utf8_next_char(p);

        append_character(out, g_utf8_get_char(p));
        /* Or --all would get a dash. */
        if (strchr("-',", *p) && *next == *p)
            g_string_append(out, "\\kern0pt ");
        unbroken = *p == ' ' ? 0 : unbroken + 1;
        if (!breakable || !*next || *next == ' ')
            continue;
        if (strchr("/_=,", *p) || (*p & 0x80))
            g_string_append(out, "\\allowbreak{}");
        else if (unbroken > LONGEST_UNBROKEN)
            g_string_append(out, "\\penalty9000\\relax{}");
    }
}
