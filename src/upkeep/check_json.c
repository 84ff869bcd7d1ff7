#include "upkeep/check_json.h"

#include "base/fs.h"
#include "base/text.h"
#include "store/utf16.h"

bool check_encoding(Audit *audit, const char *dir, const char *name)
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

bool check_json_file(Audit *audit, const char *dir, const char *name)
{
    g_autofree char *path = fs_join(dir, name);
    g_autoptr(GError) damage = NULL;

    if (!fs_exists(path) || is_readable(path, NULL))
        return true;
    if (check_encoding(audit, dir, name) && is_readable(path, &damage))
        return true;
    if (damage)
        audit_report_error(audit, FAULT_DAMAGED, path, damage);
    return false;
}
