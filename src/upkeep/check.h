/* check: verifies structure and checksums, and repairs what can be derived. */
#pragma once

#include "upkeep/audit.h"

/*
 * Checks what each CID names; repo:NAME is a whole repo, and no CID is every repo but the built-in
 * one. It fails only if a CID names nothing, or if the only trouble is a record of a newer format.
 */
bool check_store(const Store *store, const GPtrArray *cids, bool repair, Audit *audit,
                 GError **err);
