/* Secrets in a struct that a record keeps. */
#pragma once

#include "base/fields.h"

/* As conceal_record, with this process's secrets. If it returns true, every member is new. */
bool conceal_struct(const StructType *type, void *object);
