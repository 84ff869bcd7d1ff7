/*
 * The conditions that a run was made under, as one table in facts.c. It decides which runs are
 * pooled, whether a recording may be resumed, and what comparisons and replays say has differed.
 */
#pragma once

#include "table/table.h"

/*
 * For a new recording's variant, once all else in it is set. Runs of equal identity are pooled,
 * whenever they were made. `envs` is {dependency: digest of its env}.
 */
char *facts_identity(const RecordingHeader *header, const VariantDescription *variant,
                     const cJSON *envs);
/* Fails unless runs under `now` may join those under `then`. Both still have their variants. */
bool facts_check_resume(const RecordingHeader *then, const RecordingHeader *now, bool forced,
                        GError **err);

/* These give a resume's refusal. */
bool facts_fail_changed_file(const char *name, GError **err);
bool facts_fail_other_software(const Software *then, const Software *now, GError **err);

/*
 * {label: value}, for the differences between two variants. What older releases guessed of the
 * software can only be set against another such guess.
 */
cJSON *variant_facts(const TableVariant *variant, bool with_guesses);
/* {label: its values among the variants, as one text}, for those between a replay and its original.
 */
cJSON *table_facts(const Table *table, bool with_guesses);
/*
 * Of a label that either set of facts has. Software that went unseen is always listed, so that no
 * list is taken to mean that it was the same.
 */
bool fact_differs(const char *label, const cJSON *then, const cJSON *now);
/* Whether a side that lacks this fact is not thereby known to differ. */
bool fact_is_optional(const char *label);
/* The labels of the facts that name a machine, as "host|node". */
const char *facts_private_labels(void);
