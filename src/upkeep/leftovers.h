/* The drafts that killed commands have left. */
#pragma once

#include "base/fs.h"

/* The draft is claimed during the call, so the visitor may remove it. */
typedef void LeftoverVisitor(const char *path, void *data);

/* Looks `depth` folders deep, and follows a link only directly under `dir`. */
void leftovers_each(const char *dir, int depth, LeftoverVisitor *visit, void *data);

/* REPO/MODULE/ENTRY/recordings/ID/DRAFT is the deepest that ckx writes. */
#define LEFTOVER_DEPTH_IN_REPO 5
#define LEFTOVER_DEPTH_IN_ENTRY 3
