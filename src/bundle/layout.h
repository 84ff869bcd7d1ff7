/* Turning a bundle back into a repo and a folder of inputs, and opening a session on them. */
#pragma once

#include "bundle/bundle.h"

/*
 * For a bundle that will be sent away: checks the bindings, and binds each file that it lacks to a
 * copy on this machine, if there is one. An absolute path that is only named is left to the target.
 */
bool bundle_bind_local_files(Bundle *bundle, GError **err);
/*
 * Lays the bundle out in the work folder of recording `id` (NULL: a new one), checking every hash,
 * and opens a session on it. Its entries hide those of the same names, and its commands start in a
 * folder that stands for the caller's. A file that is only named is looked for at its binding, in
 * the current folder, where it first was, and in the entry of the same name.
 *
 * The bundle's code will run: getting consent is the caller's job. The bundle must outlive the
 * session, and has one session at a time.
 */
Session *bundle_open(Bundle *bundle, const Store *store, SessionOptions options, const char *id,
                     GError **err);
/* As bundle_open, for an unfinished recording that was made from a bundle. The session owns it. */
Session *bundle_resume(const Entry *experiment, const cJSON *header, SessionOptions options,
                       const char *id, GError **err);
/* Writes plan.json, repo/ and files/ to a new folder, for reading. */
bool bundle_unpack(Bundle *bundle, const Store *store, const char *dir, GError **err);

/* Puts an input where a run will find it: as a copy, or as a link if it is large data. */
bool lay_file(const char *source, const char *target, GError **err);
