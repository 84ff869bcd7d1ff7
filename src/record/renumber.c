#include "record/renumber.h"

#include <string.h>

/* Within these, the digits and the power of ten are exact doubles, so one division rounds right. */
#define MOST_DIGITS 19
#define MOST_EXACT 0x1p53
/* json_parse keeps the spelling of longer integers, and of a decimal that ends in 0. */
#define MOST_WHOLE_DIGITS 15
#define LONGEST_NUMBER 40

static const char *read_digits(const char *p, guint64 *digits)
{
    for (; *p >= '0' && *p <= '9'; p++)
        *digits = *digits * 10 + (guint64)(*p - '0');
    return p;
}

/* Returns where it ends, or NULL unless it is a number that json_parse keeps as a mere value. */
static const char *read_number(const char *start, double *value)
{
    guint64 digits = 0;
    const char *first = start + (*start == '-'), *point = read_digits(first, &digits);
    const char *end = *point == '.' ? read_digits(point + 1, &digits) : point;
    double scale = *start == '-' ? -1 : 1;

    if (point == first || point - first > MOST_WHOLE_DIGITS ||
        (end > point && (end[-1] == '0' || end[-1] == '.')))
        return NULL;
    if (*end == 'e' || end - first > MOST_DIGITS || digits > (guint64)MOST_EXACT) {
        char *rest;
        *value = g_ascii_strtod(start, &rest);
        return rest - start <= LONGEST_NUMBER ? rest : NULL;
    }
    for (const char *p = point + 1; p < end; p++)
        scale *= 10;
    *value = (double)digits / scale;
    return end;
}

/* Moves both texts on to their next number or their end, if they agree that far. */
static bool skip_alike(const char **before, const char **text)
{
    const char *p = *before;

    for (; *p && *p != '-' && (*p < '0' || *p > '9'); p++) {
        if (*p != '"')
            continue;
        for (p++; *p != '"'; p++)
            p += *p == '\\';
    }
    if (strncmp(*before, *text, p - *before) != 0)
        return false;
    *text += p - *before;
    *before = p;
    return true;
}

static bool renumber(cJSON *parent, const char **before, const char **text)
{
    for (cJSON *node = parent->child; node; node = node->next) {
        double value;
        if (node->child && !renumber(node, before, text))
            return false;
        if (!cJSON_IsNumber(node))
            continue;
        if (!skip_alike(before, text) || !(*before = read_number(*before, &value)) ||
            !(*text = read_number(*text, &value)))
            return false;
        cJSON_SetNumberHelper(node, value);
    }
    return true;
}

bool json_renumber(cJSON *tree, const char *before, const char *text)
{
    return renumber(tree, &before, &text) && skip_alike(&before, &text) && !*before && !*text;
}
