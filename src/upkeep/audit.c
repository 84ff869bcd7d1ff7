#include "upkeep/audit.h"

#include <string.h>

#include "base/fs_tree.h"
#include "base/json_parse.h"
#include "base/text.h"
#include "store/utf16.h"

const char *const fault_kind_names[] = {"damaged", "repairable", "untidy", "newer", "note", NULL};

static const StructType fault_type =
    STRUCT_TYPE(Fault, {FIELD_ENUM(Fault, kind, fault_kind_names)}, {FIELD(Fault, path)},
                {FIELD(Fault, problem)}, {FIELD(Fault, repaired)}, {FIELD(Fault, repair_error)});

static bool is_complete(const void *audit)
{
    return ((const Audit *)audit)->complete;
}

const StructType audit_type = STRUCT_TYPE(
    Audit, {FIELD_LIST(Audit, faults, fault_type), .key = "findings"},
    {FIELD(Audit, entries), .when = is_complete}, {FIELD(Audit, recordings), .when = is_complete},
    {FIELD(Audit, checksums), .when = is_complete},
    {FIELD(Audit, unsealed), .when = is_complete, .key = "recordings_without_checksums"});

Fault *audit_report(Audit *audit, FaultKind kind, const char *path, const char *format, ...)
{
    Fault *fault = list_add(&audit->faults, g_new(Fault, 1));
    va_list arguments;

    va_start(arguments, format);
    *fault = (Fault){
        .kind = kind, .path = g_strdup(path), .problem = g_strdup_vprintf(format, arguments)};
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

bool audit_encoding(Audit *audit, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    g_autoptr(GError) failure = NULL;

    if (!utf16_is_json(path))
        return true;

    Fault *fault = audit_report(audit, FAULT_REPAIRABLE, path, "is in UTF-16, and must be UTF-8");
    if (audit->repair) {
        /* `update` writes a description under this lock. */
        G_GNUC_UNUSED g_auto(Fd) lock = text_after(name, ".cm/") ? fs_lock(dir, NULL) : -1;
        utf16_convert(path, &failure);
        fault_repaired(fault, failure);
    }
    return fault->repaired;
}

static bool is_readable(const char *path, GError **err)
{
    g_autoptr(cJSON) content = json_read_object(path, err);
    return content != NULL;
}

bool audit_json_file(Audit *audit, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    g_autoptr(GError) damage = NULL;

    if (!fs_exists(path) || is_readable(path, NULL))
        return true;
    if (audit_encoding(audit, dir, name) && is_readable(path, &damage))
        return true;
    if (damage)
        audit_report_error(audit, FAULT_DAMAGED, path, damage);
    return false;
}
