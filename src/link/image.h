/* What ckx needs to know of ELF files: what a linked one loads, and what an object lets move. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    double size;      /* of all that is loaded */
    bool has_trailer; /* something was appended to the file, which the program may read */
    bool is_library;  /* it names no loader, and can be loaded anywhere */
} ImageFacts;

/*
 * The digest of what is loaded, or NULL if the file is not linked code. Debugging information
 * names the flags, and the build's id follows from it, so whole files differ where no code does.
 */
char *image_digest(const char *path, ImageFacts *facts);

/*
 * A section that is aligned to a cache line keeps each of its functions at one place in the line,
 * and only for those that start a line is that on purpose. Adds the code of such sections, in an
 * object or a static library, to the sum, and returns whether there was any.
 */
bool sum_pinned_code(const void *bytes, size_t length, GChecksum *sum);
