/* CK's choices and features in the terms of a ckx recording. */
#pragma once

#include "table/description.h"

/* A sub-point's choices as {flat key: text}, under the names that ckx uses. */
cJSON *ck_choices(const cJSON *subpoint);
/* The name that ck_choices gives to an item of choices_order. */
char *ck_choice_name(const char *flat_key);
/* NULL if CK did not describe the platform. */
Machine *ck_machine(const cJSON *subpoint, const cJSON *meta);
/* The device and the dependencies. */
void ck_describe_setup(VariantDescription *description, const cJSON *subpoint, const cJSON *meta);
