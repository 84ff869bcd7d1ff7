/* Moving and removing entries. */
#pragma once

#include "store/edit.h"

/* Asked once the repo is locked, so that its answer still holds when the entry goes. */
typedef bool EntryGuard(const Entry *entry, GError **err);

Entry *entry_move(Entry *entry, const Cid *to, EntryGuard *guard, GError **err);
bool entry_remove(Entry *entry, GError **err);
/* All of the entries go, or none; then each repo among them. The guard may be NULL. */
bool entries_remove(const GPtrArray *entries, EntryGuard *guard, GError **err);
