/* What a bundle's packages download: into the bundle, and out of it for their installs. */
#pragma once

#include "bundle/bundle.h"
#include "deps/env.h"
#include "table/header.h"

/* Those of an installed package. One of which the install has no sound copy is only named. */
void bundle_add_downloads(Bundle *bundle, const Env *env);
/* Names those that a header's bundle does not, as when it is older or was made for a target. */
void bundle_name_downloads(Bundle *bundle, const RecordingHeader *header);
/* Whether a package was installed here from the same URL, but with other bytes. */
bool downloads_differ_here(const Bundle *bundle, const Store *store);
/* Lists them in the bundle's repo, each with its copy or binding, for the installs to find. */
bool bundle_offer_downloads(const Bundle *bundle, GError **err);
