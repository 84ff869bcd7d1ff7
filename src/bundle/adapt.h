/* A plan speaks of the first machine's paths and envs; its variants are made to mean this one's. */
#pragma once

#include "bundle/bundle.h"

/*
 * Points bundle_variants at the files and packages of the bundle, which is laid out. Returns each
 * one's settings as they were before.
 */
GPtrArray *bundle_adapt_variants(const Bundle *bundle, const GPtrArray *variants);
