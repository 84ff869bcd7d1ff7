/* What happens to chosen files and folders, as inotify tells. Linux only. */
#pragma once

#include <sys/inotify.h>

#include "base/error.h"

typedef struct Watch Watch;

/* Of these IN_ events. Where the kernel refuses a watch, nothing is seen. */
Watch *watch_new(uint32_t events);
void watch_free(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

void watch_add(Watch *watch, const char *path);
/* The set of paths that had an event since the last call: files, or those in a watched folder. */
GHashTable *watch_take(Watch *watch);
