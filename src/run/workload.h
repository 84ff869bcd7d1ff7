/* From a variant to the process that it starts. */
#pragma once

#include "run/session.h"

Workload *workload_new(Session *session, const Variant *variant, guint index, cJSON *used_names,
                       GError **err);
void workload_free(Workload *workload);
void workload_block(Workload *workload, RowStatus status, const char *reason);
/* Works out argv and the environment for a round with this seed. */
void workload_bind(const Session *session, Workload *workload, int seed);
/* A setting with {name} filled in; NULL if it is not set. */
char *workload_setting(const Workload *workload, const char *key, int seed);
/* The variables that the entry and the plan set, as {name: value}. */
cJSON *workload_variables(const Session *session, const Workload *workload, int seed);
/* Those, and the entry's variables for its compiler. */
cJSON *workload_build_variables(const Session *session, const Workload *workload);
GStrv workload_environment_with(const Workload *workload, const cJSON *variables);
const cJSON *workload_run_time(const Workload *workload);
/* The programs that a bound command may start, and the files that it names, as {word: path}. */
void workload_examine(const Workload *workload, cJSON *programs, cJSON *files);
