/* Writing JSON files without a JSON library. */
#ifndef CKTIMER_WRITE_H
#define CKTIMER_WRITE_H

#include <stdbool.h>
#include <stdio.h>

/* The inside of a JSON string. */
void cktimer_print_escaped(FILE *file, const char *text);
/* Whole or not at all, with a decimal point whatever the locale. On failure errno says why. */
bool cktimer_write_file(const char *path, void (*print)(FILE *));

#endif
