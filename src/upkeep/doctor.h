/* Looks at the software, devices and disks of this machine. */
#pragma once

#include "machine/checkup.h"
#include "store/repo.h"

/* Nothing is registered. */
Checkup *doctor_examine(const Store *store);
