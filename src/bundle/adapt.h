/* A plan speaks of the first machine's paths and envs; its variants are made to mean this one's. */
#pragma once

#include "bundle/bundle.h"

/* For session_new: points the variants at the bundle's files and packages. */
bool bundle_adapt_variants(const Bundle *bundle, Session *session, GError **err);
/* A variant's settings as the plan and the overrides gave them, before they were adapted. */
const cJSON *bundle_asked_settings(Session *session, const Variant *variant);
