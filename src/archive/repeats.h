/*
 * A large file that several experiments keep is in an archive once. A list names its other places,
 * which are filled again as the archive is unpacked.
 */
#pragma once

#include "archive/zip_write.h"

/* Takes the repeats out of the contents, and adds the list if there were any. */
void repeats_leave_out(ZipContents *contents);
/* In the folder that an archive was unpacked into. The list goes. */
bool repeats_restore(const char *dir, ArchiveSize *size, GError **err);
