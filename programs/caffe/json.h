#ifndef JSON_H
#define JSON_H

#include <stdio.h>

/* Writes text for use between JSON's quotes. Bytes that are not UTF-8 become U+FFFD. */
void json_escape(FILE *out, const char *text);

/* The same, with the quotes. */
void json_string(FILE *out, const char *text);

#endif
