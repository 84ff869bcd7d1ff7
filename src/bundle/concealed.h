/* A bundle's secrets: keeping them out of it, and finding which it needs. */
#pragma once

#include "bundle/bundle.h"

/*
 * For a bundle from a recording: takes the secrets that its overrides supply, and gives
 * placeholders to those that the overrides or an older record have.
 */
bool bundle_conceal(Bundle *bundle, GError **err);
/* A list of its plan and of every placeholder that it may run with, for secrets_take_supplied. */
cJSON *bundle_placeholders(const Bundle *bundle);
/* {name: value}, for a target. Fails if one that its variants set has not been supplied. */
cJSON *bundle_secrets(const Bundle *bundle, GError **err);
