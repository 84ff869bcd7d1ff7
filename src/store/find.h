/* From a CID to the entries that it names. There is no index: names and UIDs resolve by path. */
#pragma once

#include "store/cid.h"
#include "store/entry_folder.h"

/* Every match, by repo, module and name. Fails only on an unknown repo or module. */
GPtrArray *store_list(const Store *store, const Cid *cid, GError **err);
typedef bool EntryTest(Entry *entry, const void *data);
/* The same, for the folders that pass a test, which also decides whether they are entries. */
GPtrArray *store_list_if(const Store *store, const Cid *cid, EntryTest *test, const void *data,
                         GError **err);
/* The first match in search order; a pattern must match exactly one. */
Entry *store_find(const Store *store, const Cid *cid, GError **err);
/* A name with or without its module, such as `caffe` or `default:program:caffe`. */
Entry *store_find_in(const Store *store, const char *module, const char *name, GError **err);
/* The module's alias and UID, from CK's fixed list or from any repo that has it. */
bool store_module(const Store *store, const char *uoa, char **alias, char **uid, GError **err);
