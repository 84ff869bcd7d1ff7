/* Finds secrets in any bytes by what surrounds them and by their shape, in one pass. */
#pragma once

#include "secret/passage.h"

/* Visits what may be a secret, and each placeholder. They may overlap. */
void scan_passage(const Passage *passage, SightingVisitor *visit, void *data);
/* Quicker, and false only if there is none, even once the text has been read as JSON. */
bool scan_suspects(const char *data, size_t length);
