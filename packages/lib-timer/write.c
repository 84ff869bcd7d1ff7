/* The timer file. */
#include "write.h"

#include "cktimer.h"
#include "results.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void cktimer_print_escaped(FILE *file, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(file, "\\u%04x", *c);
        else
            fputc(*c, file);
    }
}

static void print_text(FILE *file, const char *text)
{
    fputc('"', file);
    cktimer_print_escaped(file, text);
    fputc('"', file);
}

static void print_number(FILE *file, double value)
{
    if (isfinite(value))
        fprintf(file, "%.17g", value);
    else
        fputs("null", file);
}

static void print_value(FILE *file, const Result *result)
{
    if (result->kind == RESULT_TEXT) {
        print_text(file, result->text);
    } else if (result->kind == RESULT_SERIES) {
        for (size_t i = 0; i < result->step_count; i++) {
            fputs(i ? ", " : "[", file);
            print_number(file, result->steps[i]);
        }
        fputc(']', file);
    } else {
        print_number(file, result->value);
    }
}

static void print_results(FILE *file)
{
    const char *separator = "";

    fputs("{\n", file);
    for (const Result *result = cktimer_results(); result; result = result->next) {
        if (result->kind == RESULT_PHASE)
            continue;
        fputs("  ", file);
        print_text(file, result->name);
        fputs(": ", file);
        print_value(file, result);
        fputs(",\n", file);
    }
    fputs("  \"parts\": {", file);
    for (const Result *result = cktimer_results(); result; result = result->next) {
        if (result->kind != RESULT_PHASE)
            continue;
        fputs(separator, file);
        print_text(file, result->name);
        fputs(": ", file);
        print_value(file, result);
        separator = ", ";
    }
    fputs("}\n}\n", file);
}

/* The program's own locale may write a decimal comma. */
static bool write_draft(const char *path, void (*print)(FILE *))
{
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    FILE *file = plain ? fopen(path, "w") : NULL;

    if (file) {
        locale_t previous = uselocale(plain);
        print(file);
        uselocale(previous);
    }
    if (plain)
        freelocale(plain);

    bool printed = file && !ferror(file);
    return file && fclose(file) == 0 && printed;
}

bool cktimer_write_file(const char *path, void (*print)(FILE *))
{
    char draft[PATH_MAX];

    if (snprintf(draft, sizeof draft, "%s.%ld", path, (long)getpid()) >= (int)sizeof draft) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (write_draft(draft, print) && rename(draft, path) == 0)
        return true;

    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool cktimer_write(void)
{
    const char *given = getenv("CKX_TIMER_FILE"), *problem = cktimer_problem();
    const char *path = given && *given ? given : "tmp-ck-timer.json";
    bool written = !*problem && cktimer_write_file(path, print_results);

    if (!written)
        fprintf(stderr, "cktimer: cannot write %s: %s\n", path,
                *problem ? problem : strerror(errno));
    cktimer_forget();
    return written;
}
