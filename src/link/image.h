/* What a linked program or shared library loads into memory. */
#pragma once

#include <stdbool.h>

typedef struct {
    double size;      /* of all that is loaded */
    bool has_trailer; /* something was appended to the file, which the program may read */
} ImageFacts;

/*
 * The digest of what is loaded, or NULL if the file is not linked code. Debugging information
 * names the flags, and the build's id follows from it, so whole files differ where no code does.
 */
char *image_digest(const char *path, ImageFacts *facts);
