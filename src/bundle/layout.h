/* Turning a bundle back into a repo and a folder of inputs. */
#pragma once

#include "bundle/bundle.h"

/*
 * For a bundle that will be sent away: checks the bindings, and binds each file that it lacks to a
 * copy on this machine, if there is one. An absolute path that is only named is left to the target.
 */
bool bundle_bind_local_files(Bundle *bundle, GError **err);
/*
 * Writes the bundle's files under `top`, checking every hash, and returns the folder that stands
 * for the caller's. Its entries hide those of the same names in its `store`. A file that is only
 * named is looked for at its binding, in the current folder, where it first was, and in the entry
 * of the same name.
 */
char *bundle_lay_out(Bundle *bundle, const Store *store, const char *top, bool quiet, GError **err);
/* Writes plan.json, repo/, files/ and downloads/ to a new folder, for reading. */
bool bundle_unpack(Bundle *bundle, const Store *store, const char *dir, GError **err);

/* Puts one of the user's inputs where a run will find it: as a copy, or as a link if it is large
 * data. */
bool lay_file(const char *source, const char *target, GError **err);
