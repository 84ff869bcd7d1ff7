#include "analysis/findings/restore.h"

#include "base/text.h"

static const char *const cause_names[] = {"",        "unchanged",         "unknown", "software",
                                          "machine", "machine_or_system", "both",    NULL};

const StructType software_change_type = STRUCT_TYPE(
    SoftwareChange, {FIELD(SoftwareChange, name)},
    {FIELD_ENUM(SoftwareChange, origin, origin_names)},
    {FIELD(SoftwareChange, recorded), .null = true}, {FIELD(SoftwareChange, ran), .null = true});

const StructType finding_cause_type =
    STRUCT_TYPE(FindingCause, {FIELD(FindingCause, metric)}, {FIELD(FindingCause, baseline)},
                {FIELD(FindingCause, candidate)}, {FIELD_ENUM(FindingCause, cause, cause_names)},
                {FIELD(FindingCause, reason)});

const StructType restore_result_type = STRUCT_TYPE(
    RestoreResult, {FIELD_ENUM(RestoreResult, mode, restore_mode_names)},
    {FIELD_ENUM(RestoreResult, cause, cause_names)}, {FIELD(RestoreResult, reason)},
    {FIELD_ENUM(RestoreResult, ran_on, WORDS("recorded", "other_system", "unknown", "other"))},
    {FIELD(RestoreResult, unseen)}, {FIELD_LIST(RestoreResult, differs, software_change_type)},
    {FIELD_LIST(RestoreResult, local, software_change_type)}, {FIELD(RestoreResult, offered)},
    {FIELD(RestoreResult, apt)}, {FIELD_LIST(RestoreResult, causes, finding_cause_type)});
