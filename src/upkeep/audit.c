#include "upkeep/audit.h"

#include <string.h>

#include "base/fs.h"

const char *const fault_kind_names[] = {"damaged", "repairable", "untidy", "newer", "note", NULL};

static const StructType fault_type =
    STRUCT_TYPE(Fault, {FIELD_ENUM(Fault, kind, fault_kind_names)}, {FIELD(Fault, path)},
                {FIELD(Fault, problem)}, {FIELD(Fault, repaired)}, {FIELD(Fault, repair_error)});

const StructType audit_type =
    STRUCT_TYPE(Audit, {FIELD_LIST(Audit, faults, fault_type), .key = "findings"},
                {FIELD(Audit, entries)}, {FIELD(Audit, recordings)}, {FIELD(Audit, checksums)},
                {FIELD(Audit, unsealed), .key = "recordings_without_checksums"});

Fault *audit_report(Audit *audit, FaultKind kind, const char *path, const char *format, ...)
{
    Fault *fault = list_add(&audit->faults, g_new(Fault, 1));
    va_list arguments;

    va_start(arguments, format);
    *fault = (Fault){.kind = kind, .path = g_strdup(path), .problem = g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return fault;
}

Fault *audit_report_error(Audit *audit, FaultKind kind, const char *path, const GError *error)
{
    const char *named = strstr(error->message, path);
    const char *rest = named ? named + strlen(path) : error->message;
    bool at_line = named && rest[0] == ':' && g_ascii_isdigit(rest[1]);

    return audit_report(audit, kind, path, "%s%s", at_line ? "line " : "",
                        rest + strspn(rest, ": "));
}

void audit_report_untidy(Audit *audit, const char *path, const char *problem)
{
    Fault *fault = audit_report(audit, FAULT_UNTIDY, path, "%s", problem);
    g_autoptr(GError) failure = NULL;

    if (audit->repair) {
        fs_remove_tree(path, &failure);
        fault_repaired(fault, failure);
    }
}

void fault_repaired(Fault *fault, const GError *failure)
{
    fault->repaired = !failure;
    fault->repair_error = failure ? g_strdup(failure->message) : NULL;
}

int audit_count(const Audit *audit, FaultKind kind)
{
    int count = 0;

    LIST_EACH (const Fault, fault, audit->faults)
        count += fault->kind == kind && !fault->repaired;
    return count;
}
