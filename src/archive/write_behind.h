/* Sends files to the disk while more are being written, so that the last sync has little to do. */
#pragma once

#include "base/error.h"

typedef struct WriteBehind WriteBehind;

/* For the file system of `dir`. NULL if no thread can be had, which costs only time. */
WriteBehind *write_behind_start(const char *dir);
/* Takes NULL. Fails if the disk did, which a later sync would not report again. */
bool write_behind_stop(WriteBehind *writer, GError **err);
