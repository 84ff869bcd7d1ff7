#pragma once

#include "bundle/bundle.h"
