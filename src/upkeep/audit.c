#include "upkeep/audit.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

cJSON *audit_report(Audit *audit, FaultKind kind, const char *path, const char *format, ...)
{
    static const char *const kinds[] = {"damaged", "repairable", "untidy", "newer", "note"};
    cJSON *finding = json_push_object(audit->findings);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_set_text(finding, "kind", kinds[kind]);
    json_set_text(finding, "path", path);
    json_set_text(finding, "problem", problem);
    json_set_bool(finding, "repaired", false);
    return finding;
}

cJSON *audit_report_error(Audit *audit, FaultKind kind, const char *path, const GError *error)
{
    const char *named = strstr(error->message, path);
    const char *rest = named ? named + strlen(path) : error->message;
    bool at_line = named && rest[0] == ':' && g_ascii_isdigit(rest[1]);

    return audit_report(audit, kind, path, "%s%s", at_line ? "line " : "",
                        rest + strspn(rest, ": "));
}

void audit_repaired(cJSON *finding, const GError *failure)
{
    json_set_bool(finding, "repaired", !failure);
    json_set_text(finding, "repair_error", failure ? failure->message : NULL);
}

bool audit_json_file(Audit *audit, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    g_autoptr(GError) damage = NULL;
    g_autoptr(cJSON) content = fs_exists(path) ? json_read_object(path, &damage) : NULL;

    if (damage)
        audit_report_error(audit, FAULT_DAMAGED, path, damage);
    return !damage;
}
