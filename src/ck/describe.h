/* CK's choices and features in the terms of a ckx recording. */
#pragma once

#include "ck/points.h"

/* A sub-point's choices as {flat key: text}, under the names that ckx uses. */
cJSON *ck_choices(const cJSON *subpoint);
/* The name that ck_choices gives to an item of choices_order. */
char *ck_choice_name(const char *flat_key);
/* The platform in the form of a recording's header; NULL if CK did not describe it. */
cJSON *ck_machine(const cJSON *subpoint, const cJSON *meta);
/* The device and the dependencies, into a variant's details. */
void ck_describe_setup(cJSON *details, const cJSON *subpoint, const cJSON *meta);
