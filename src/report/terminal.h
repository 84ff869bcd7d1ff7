/* Going away. */
#pragma once

#include "base/json.h"
