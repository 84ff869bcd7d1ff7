/* From a CID to the entries that it names. */
#pragma once

#include "store/entry.h"

/* Every match, by repo, module and name. Fails only on an unknown repo or module. */
GPtrArray *store_list(const Store *store, const Cid *cid, GError **err);
/* As store_list, keeping those with all the tags. A damaged entry is skipped with a warning. */
GPtrArray *store_search(const Store *store, const Cid *cid, const char *const *tags, GError **err);
/* As store_search, for a caller that needs no descriptions; with no tags, as store_list. */
GPtrArray *store_list_tagged(const Store *store, const Cid *cid, const char *const *tags,
                             GError **err);
/* The first match in search order; a pattern must match exactly one. */
Entry *store_find(const Store *store, const Cid *cid, GError **err);
/* A name with or without its module, such as `caffe` or `default:program:caffe`. */
Entry *store_find_in(const Store *store, const char *module, const char *name, GError **err);
/* The module's alias and UID, from CK's fixed list or from any repo that has it. */
bool store_module(const Store *store, const char *uoa, char **alias, char **uid, GError **err);
