#include "build/os_limits.h"

#include "base/words.h"

const StructType os_limits_type = STRUCT_TYPE(
    OsLimits, {FIELD(OsLimits, only_for_host_os)}, {FIELD(OsLimits, only_for_host_os_tags)},
    {FIELD(OsLimits, only_for_target_os)}, {FIELD(OsLimits, only_for_target_os_tags)});

static bool allows_linux(GStrv allowed)
{
    WORDS_EACH (name, allowed)
        if (g_strv_contains(WORDS(OS_NAME, "linux", "os", "standard"), name))
            return true;
    return !allowed || !*allowed;
}

bool os_limits_check(const OsLimits *limits, const char *owner, GError **err)
{
    for (const Field *field = os_limits_type.fields; field->member; field++) {
        GStrv allowed = G_STRUCT_MEMBER(GStrv, limits, field->offset);
        if (allows_linux(allowed))
            continue;

        g_autofree char *list = g_strjoinv(", ", allowed);
        return fail(err, "%s is not for Linux: its \"%s\" has only %s", owner, field->member, list);
    }
    return true;
}
