/* `export --files`: giving back what --keep stored. */
#pragma once

#include "cli/command.h"
#include "table/table.h"

bool export_files(Invocation *call, const Table *table, const char *folder, bool warmups,
                  GError **err);
