#pragma once

#include "secret/secrets.h"
