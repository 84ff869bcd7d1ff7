/* Secrets that their own text gives away: tokens with a well-known start, and private keys. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *start;
    const char *name;   /* for its placeholder */
    size_t fewest;      /* letters and digits in a row, somewhere after the start */
    const char *others; /* what it may have beside letters and digits */
} TokenShape;

extern const TokenShape token_shapes[]; /* ends with {0} */

/* The shape's start is at `at`. Even if it is no token, no other of that shape starts before *end.
 */
bool token_at(const TokenShape *shape, const char *text, size_t length, size_t at, size_t *end);

#define PRIVATE_KEY_CUE "PRIVATE KEY"
/* That cue is at `at`. The key's first or last lines may have been cut off. */
bool private_key_around(const char *text, size_t length, size_t at, size_t *start, size_t *end);
