/* Going away: include analysis/question.h or analysis/values.h instead. */
#pragma once

#include "analysis/question.h"
#include "analysis/values.h"
