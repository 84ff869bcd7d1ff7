#include "cli/report_file.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"

#define SEAL_START "\n<!-- ckx report "
#define LARGEST_REPORT ((size_t)64 << 20)

/* Version 0.1.0 wrote no seal, so its reports are known by how they begin, go on and end. */
static const char *const unsealed[] = {
    "\\A<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta http-equiv"
    ".*?<dt>Reported by ckx</dt>\n<dd>0\\.1\\.0</dd>.*</script>\n</body>\n</html>\n\\z",
    "\\A# [^\n]++\n\n\\*\\*[^\n]+\\*\\*\n\n.*?\n\\| Reported by ckx \\| 0\\.1\\.0 \\|\n"
    "(?:(?:\\| |    |#### |## To replay this|## Long names in full|For another machine, "
    ")[^\n]*+\n|\n)*+\\z",
    "\\A<\\?xml version=\"1\\.0\" encoding=\"UTF-8\"\\?>\n<svg xmlns=\"[^\"]++\" viewBox=\"[-0-9 "
    "]++\" "
    "width=\"\\d++\" height=\"\\d++\" font-size=\"\\d++\" fill=\"#\\w++\" "
    "font-family=\"system-ui, sans-serif\" role=\"group\" aria-label=\".*</svg>\n\\z",
};

static char *seal_of(const char *text, size_t length)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text, length);
    return g_strconcat(SEAL_START, sum, " -->\n", NULL);
}

void report_seal(GString *report)
{
    g_autofree char *seal = seal_of(report->str, report->len);
    g_string_append(report, seal);
}

bool report_is_ours(const char *path)
{
    size_t length;
    g_autofree char *text = fs_read(path, LARGEST_REPORT, &length, NULL);

    if (!text || strlen(text) != length)
        return false;

    const char *seal = g_strrstr(text, SEAL_START);
    g_autofree char *due = seal ? seal_of(text, seal - text) : NULL;
    for (size_t i = 0; !seal && i < G_N_ELEMENTS(unsealed); i++) {
        if (g_regex_match_simple(unsealed[i], text, G_REGEX_RAW | G_REGEX_DOTALL, 0))
            return true;
    }
    return seal && text_equal(seal, due);
}
