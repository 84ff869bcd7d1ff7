/* Secrets on the command line: they get placeholders before anything else sees them. */
#pragma once

#include "cli/command.h"

/* Takes them out of tags and messages, and refuses one in the name of an entry to be made. */
bool conceal_labels(Invocation *call, GError **err);
/* Takes the --env flags that only supply secrets to `recorded`, a plan or a header. */
void take_supplied_secrets(Invocation *call, const cJSON *recorded);
/* The same for the placeholders on the command line itself. */
void take_secrets_typed(Invocation *call);
/* The same for all that the entry has yet to run. Any other --env is an error. */
bool take_secrets_to_resume(Invocation *call, Entry *experiment, GError **err);
/* Says which secrets the plan will need again. */
void tell_of_secrets(const cJSON *plan);
/* An error may quote what a build printed. */
void conceal_error(GError *error);
