#include "archive/member.h"

#include <archive.h>
#include <string.h>

#include "base/text.h"

bool archive_size_add(ArchiveSize *size, guint64 bytes, GError **err)
{
    if (++size->members > ARCHIVE_MAX_MEMBERS)
        return fail(err, "an archive may have at most %d members", ARCHIVE_MAX_MEMBERS);
    if (bytes > ARCHIVE_MAX_BYTES - size->bytes)
        return fail(err, "an archive may unpack to at most %d GiB", (int)(ARCHIVE_MAX_BYTES >> 30));
    size->bytes += bytes;
    return true;
}

bool member_check_name(const char *name, GError **err)
{
    if (strlen(name) > MEMBER_MAX_NAME)
        return fail(err, "a name may have at most %d bytes", MEMBER_MAX_NAME);
    if (!g_utf8_validate(name, -1, NULL))
        return fail(err, "the name is not UTF-8");
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '\\' || g_ascii_iscntrl(*letter))
            return fail(err, "the name has a backslash or a control character");
    }

    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    if (name[0] == '/' || (g_ascii_isalpha(name[0]) && name[1] == ':') ||
        g_strv_contains(AS_WORDS(parts), ".."))
        return fail(err, "the name leads outside the repo");
    if (!*name || g_strv_contains(AS_WORDS(parts), "") || g_strv_contains(AS_WORDS(parts), "."))
        return fail(err, "the name has an empty part");
    return g_strv_length(parts) <= MEMBER_MAX_DEPTH ||
           fail(err, "folders may be nested at most %d deep", MEMBER_MAX_DEPTH);
}

bool member_is_private(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);

    for (char **part = parts; *part; part++) {
        if (g_str_has_prefix(*part, ".draft-") || !g_ascii_strcasecmp(*part, ".git") ||
            g_strv_contains(WORDS(".svn", ".hg", "__MACOSX", ".DS_Store"), *part))
            return true;
    }
    return g_str_has_suffix(name, "/.cm/ck_lock.txt");
}

const char *archive_complaint(struct archive *archive)
{
    const char *message = archive_error_string(archive);
    return message ? message : "the data is damaged";
}
