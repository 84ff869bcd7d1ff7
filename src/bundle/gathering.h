/* A bundle while its files are being found. */
#pragma once

#include "base/hash_cache.h"
#include "bundle/bundle.h"
#include "store/git_protocol.h"

typedef struct {
    Bundle *bundle;
    const Plan *plan;
    const Store *store;
    HashCache *hashes;
    /* For the bundle of a recording. One that is to be sent away has none of these. */
    gint64 built_since;            /* files that changed after this real time came from a --build */
    HashCache *before_builds;      /* what tells those that it only touched */
    const RevisionAnswer *located; /* where the revisions' files are */
    bool quiet;                    /* what is left out has been said before */
    bool warned_of_change;
} Gathering;
