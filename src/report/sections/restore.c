#include "report/sections/restore.h"

#include "base/hash.h"
#include "base/text.h"

#define CHANGES_NAMED 4
#define DIGEST_SHOWN 12

static const char *version_text(Composer *c, const char *version)
{
    return !version             ? "not used"
           : is_sha256(version) ? words(c, "%.*s…", DIGEST_SHOWN, version)
                                : clip(c, version);
}

static bool is_of_environment(const SoftwareChange *change)
{
    return change->origin == ORIGIN_CONDA || change->origin == ORIGIN_PIP;
}

/* "numpy (2.1 → 2.3), blis (not used → 2.0) and 3 more", with the environments' packages first. */
static const char *changes_text(Composer *c, const GPtrArray *changes)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();

    for (int of_system = 0; of_system <= 1; of_system++) {
        LIST_EACH (const SoftwareChange, change, changes) {
            if (pieces->len < CHANGES_NAMED && is_of_environment(change) != of_system)
                gather(c, pieces,
                       words(c, "%s (%s → %s)", clip(c, change->name),
                             version_text(c, change->recorded), version_text(c, change->ran)));
        }
    }
    if (list_length(changes) > pieces->len)
        gather(c, pieces, words(c, "%u more", changes->len - pieces->len));
    return join_words(c, pieces, ", ", " and ");
}

void compose_cause(Composer *c)
{
    static const char *const sentences[] = {
        [CAUSE_UNCHANGED] = "Neither the machine nor the software was seen to change the result.",
        [CAUSE_SOFTWARE] = "The change is down to the software: on the recorded software, this "
                           "machine gives the recorded result.",
        [CAUSE_MACHINE] = "The change is down to the machine: it is there on the recorded "
                          "software too.",
        [CAUSE_MACHINE_OR_SYSTEM] = "The change is down to the machine or its system's packages: "
                                    "it is there in the restored environment too.",
        [CAUSE_BOTH] = "Both the software and the machine, or its system's packages, changed the "
                       "result.",
    };
    const RestoreResult *result = c->findings->restore;
    guint open = 0;

    if (!result || result->cause == CAUSE_NOT_ASKED)
        return;
    if (result->cause == CAUSE_UNKNOWN)
        add_text(c, BLOCK_CAUTION,
                 "Whether the machine or the software changed the result cannot be told: %s.",
                 result->reason);
    else
        add_text(c, BLOCK_PARAGRAPH, "%s", sentences[result->cause]);
    LIST_EACH (const FindingCause, found, result->causes)
        open += found->cause == CAUSE_UNKNOWN;
    if (open && result->cause != CAUSE_UNKNOWN)
        add_text(c, BLOCK_CAUTION, "For %u of the %u findings that cannot be told.", open,
                 result->causes->len);
    if (list_length(result->local))
        add_text(c, BLOCK_PARAGRAPH, "From the recorded software to the local: %s.",
                 changes_text(c, result->local));
}

static void add_outcome(Composer *c, const RestoreResult *result)
{
    if (result->ran_on == RAN_ON_RECORDED)
        add_text(c, BLOCK_PARAGRAPH, "The recorded software was seen to run.");
    else if (result->ran_on == RAN_ON_OTHER_SYSTEM)
        add_text(c, BLOCK_PARAGRAPH,
                 "No conda or pip package differs from the record, but other software does: %s.",
                 changes_text(c, result->differs));
    else if (result->ran_on == RAN_ON_UNKNOWN)
        add_text(c, BLOCK_CAUTION, "It is not known that the recorded software ran: %s.",
                 clip(c, result->unseen));
    else
        add_text(c, BLOCK_CAUTION, "The recorded software was not restored: %s.",
                 changes_text(c, result->differs));
}

void compose_restore(Composer *c)
{
    const RestoreResult *result = c->findings->restore;

    if (!result)
        return;
    if (result->mode != RESTORE_NO)
        add_outcome(c, result);
    if (result->offered)
        add_text(c, BLOCK_PARAGRAPH,
                 "Add --restore to run on the recorded packages, or --restore=both to learn "
                 "whether they or the machine make a difference.");
    if (!result->apt || result->mode == RESTORE_NO)
        return;
    add_text(c, BLOCK_PARAGRAPH, "ckx installs none of Debian's packages. For the recorded ones:");
    add_text(c, BLOCK_CODE, "%s", result->apt);
}
