/* Readers of secrets that follow a name: variables, flags, headers and keys. */
#pragma once

#include "secret/reading.h"

size_t read_name(Scan *scan, const Cue *cue, size_t at);
size_t read_bearer(Scan *scan, const Cue *cue, size_t at);
