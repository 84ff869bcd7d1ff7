/* JSON files that cannot be derived from others. */
#pragma once

#include "upkeep/audit.h"

/*
 * Reports the file, and returns false, if it is there and is not a JSON object. Earlier releases
 * read UTF-16, so a repair converts that to UTF-8.
 */
bool check_json_file(Audit *audit, const char *dir, const char *name);
/* Only the part about UTF-16. False if the file is still in it. */
bool check_encoding(Audit *audit, const char *dir, const char *name);
