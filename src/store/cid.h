/* CK's names: [REPO:]MODULE[:ENTRY], each part an alias, a UID or a wildcard pattern. */
#pragma once

#include "base/error.h"

typedef struct {
    char *repo, *module, *entry; /* NULL means all */
} Cid;

Cid *cid_parse(const char *text, GError **err);
Cid *cid_new(const char *repo, const char *module, const char *entry);
void cid_free(Cid *cid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cid, cid_free)

char *cid_text(const Cid *cid);
/* Whether this part can match more than one name. */
bool cid_part_is_pattern(const char *part);
bool cid_part_matches(const char *part, const char *alias, const char *uid);
/* Whether something new may be given this name. */
bool alias_check(const char *alias, GError **err);
/* The nearest valid alias to any text. */
char *alias_from_text(const char *text);
