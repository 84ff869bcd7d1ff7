/* A command as its programs will get it, and the way back to how it was typed. */
#pragma once

#include "secret/scan.h"

typedef struct Unquoted Unquoted;

/* The text must outlive it. */
Unquoted *unquoted_new(const char *command);
void unquoted_free(Unquoted *unquoted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unquoted, unquoted_free)

Passage unquoted_passage(const Unquoted *unquoted);
/*
 * Turns a stretch of the passage into that of the command. Returns the quotes that must follow
 * what takes its place, since it may begin and end within different ones.
 */
const char *unquoted_locate(const Unquoted *unquoted, size_t *start, size_t *end);
