/* What the parts of the bundle's code share. */
#pragma once

#include "bundle/bundle.h"

typedef struct {
    Bundle *bundle;
    const Store *store;
    Session *session; /* NULL if there is only a plan */
} Gathering;
