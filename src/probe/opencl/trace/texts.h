/* Changing the texts in one of the tracer's files: sources, build options, names and arguments. */
#pragma once

#include "plan/probe.h"

bool is_trace_file(const char *bytes, size_t length);
/* The file with each text edited; NULL if none changed. Damage ends a stream, and is no error. */
GString *trace_edit_texts(const char *bytes, size_t length, TextEditor *edit, void *data);
