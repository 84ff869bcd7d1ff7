/* A plan's env.NAME factors, as the program sees them. */
#include "cktimer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long cktimer_setting(const char *variable, long fallback, long least, long most)
{
    const char *text = getenv(variable);
    char *end;

    if (!text || !*text)
        return fallback;
    errno = 0;

    long value = strtol(text, &end, 10);
    if (!errno && end != text && !end[strspn(end, " \t\r\n")] && value >= least && value <= most)
        return value;
    fprintf(stderr, "%s must be a whole number from %ld to %ld, not \"%s\"\n", variable, least,
            most, text);
    exit(EXIT_FAILURE);
}

int cktimer_choice(const char *variable, const char *const *words)
{
    const char *text = getenv(variable);

    for (int i = 0; words[i]; i++) {
        if (!text || !*text || strcmp(text, words[i]) == 0)
            return i;
    }
    fprintf(stderr, "%s must be one of", variable);
    for (int i = 0; words[i]; i++)
        fprintf(stderr, " %s,", words[i]);
    fprintf(stderr, " not \"%s\"\n", text ? text : "");
    exit(EXIT_FAILURE);
}
