#include "cli/report_files.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/fs_draft.h"
#include "base/output.h"
#include "base/text.h"
#include "report/chart/svg.h"
#include "report/writers/markdown.h"

#define LARGEST_REPORT ((size_t)64 << 20)
#define CHARTS_SUFFIX "-charts"

static const struct {
    const char *start, *end;
    const char *before; /* the last of these; NULL: it ends the file */
} seals[] = {
    [SEAL_MARKUP] = {"\n<!-- ckx report ", " -->\n", NULL},
    [SEAL_TEX] = {"% ckx report ", "\n", NULL},
    /* A PDF must end as it does, and what its table of offsets points to must not move. */
    [SEAL_PDF] = {"%ckx report ", "\n", "startxref"},
};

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

/* -1 if it is not there. A PDF has NULs. */
static gssize find_last(const GString *content, const char *text)
{
    gssize length = (gssize)strlen(text), at = (gssize)content->len - length;

    while (at >= 0 && memcmp(content->str + at, text, (size_t)length) != 0)
        at--;
    return MAX(at, -1);
}

static void add_seal(GString *content, SealKind kind)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)content->str, content->len);
    g_autofree char *seal = g_strconcat(seals[kind].start, sum, seals[kind].end, NULL);

    g_string_insert(content, seals[kind].before ? find_last(content, seals[kind].before) : -1,
                    seal);
}

/* Whether sealing what is left without the seal gives the same. */
static bool is_sealed(const GString *content, SealKind kind)
{
    gssize at = find_last(content, seals[kind].start);
    size_t length = strlen(seals[kind].start) + strlen(seals[kind].end) +
                    2 * (size_t)g_checksum_type_get_length(G_CHECKSUM_SHA256);

    if (at < 0 || (size_t)at + length > content->len)
        return false;

    g_autoptr(GString) again = g_string_new_len(content->str, (gssize)content->len);
    add_seal(g_string_erase(again, at, (gssize)length), kind);
    return g_string_equal(again, content);
}

static bool report_is_ours(const char *path)
{
    size_t length;
    g_autofree char *text = fs_read(path, LARGEST_REPORT, &length, NULL);

    if (!text)
        return false;

    GString content = {.str = text, .len = length};
    for (SealKind kind = 0; kind < G_N_ELEMENTS(seals); kind++)
        if (is_sealed(&content, kind))
            return true;
    if (strlen(text) != length || strstr(text, seals[SEAL_MARKUP].start))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(unsealed); i++)
        if (g_regex_match_simple(unsealed[i], text, G_REGEX_RAW | G_REGEX_DOTALL, 0))
            return true;
    return false;
}

bool report_file_write(const char *path, GString *content, SealKind kind, bool overwrite,
                       GError **err)
{
    add_seal(content, kind);
    return output_check(path, report_is_ours, overwrite, err) &&
           fs_write(path, content->str, content->len, FS_DURABLE, err);
}

static char *link_to(const char *folder, const char *file)
{
    g_autofree char *escaped = g_uri_escape_string(fs_last_part(folder), NULL, false);
    return g_strconcat(escaped, "/", file, NULL);
}

/* {chart: file}, with names that every file system takes and tells apart. */
static cJSON *name_chart_files(const Document *document)
{
    g_auto(GStrv) charts = document_chart_names(document);
    cJSON *files = cJSON_CreateObject();

    for (char **chart = charts; *chart; chart++) {
        g_autofree char *stem =
            g_strcanon(g_ascii_strdown(*chart, -1), G_CSET_a_2_z G_CSET_DIGITS "_", '-');
        g_autofree char *file = g_strconcat(stem, ".svg", NULL);
        for (int number = 2; json_has_text(files, file); number++) {
            g_free(file);
            file = g_strdup_printf("%s-%d.svg", stem, number);
        }
        json_set_text(files, *chart, file);
    }
    return files;
}

static bool check_chart_files(const char *folder, const cJSON *files, bool overwrite, GError **err)
{
    if (json_first(files) && fs_is_present(folder) && !fs_is_dir(folder))
        return fail(err, "cannot write the charts in %s: it is not a folder", folder);
    JSON_EACH (file, files) {
        g_autofree char *path = fs_join(folder, file->valuestring);
        if (!output_check(path, report_is_ours, overwrite, err))
            return false;
    }
    return true;
}

static bool write_chart_files(const char *folder, const cJSON *files, const Document *document,
                              bool overwrite, GError **err)
{
    if (json_first(files) && !fs_make_lasting_dirs(folder, err))
        return false;
    JSON_EACH (file, files) {
        g_autofree char *path = fs_join(folder, file->valuestring);
        g_autoptr(GString) svg = g_string_new(NULL);
        chart_draw_file(svg, document_find_chart(document, file->string));
        if (!report_file_write(path, svg, SEAL_MARKUP, overwrite, err))
            return false;
    }
    return true;
}

/* A chart that only the earlier report had would otherwise be sent on with the folder. */
static void remove_stale_charts(const char *folder, const cJSON *files, const char *earlier)
{
    g_autoptr(GDir) dir = earlier ? g_dir_open(folder, 0, NULL) : NULL;

    for (const char *file; dir && (file = g_dir_read_name(dir));) {
        g_autofree char *path = fs_join(folder, file), *link = link_to(folder, file),
                        *mention = g_strconcat("](", link, ")", NULL);
        if (!json_has_text(files, file) && strstr(earlier, mention) &&
            output_check(path, report_is_ours, false, NULL))
            unlink(path);
    }
}

bool report_write_markdown(const char *path, const Document *document, bool overwrite, GError **err)
{
    g_autofree char *folder =
        g_strdup_printf("%.*s" CHARTS_SUFFIX, (int)(strrchr(path, '.') - path), path);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(cJSON) files = name_chart_files(document), links = cJSON_CreateObject();
    g_autoptr(GString) text = g_string_new(NULL);

    if (!fs_is_dir(parent))
        return fail(err, "cannot write %s: there is no folder %s", path, parent);
    if (!output_check(path, report_is_ours, overwrite, err) ||
        !check_chart_files(folder, files, overwrite, err))
        return false;
    JSON_EACH (file, files) {
        g_autofree char *link = link_to(folder, file->valuestring);
        json_set_text(links, file->string, link);
    }
    write_markdown(text, document, links);

    g_autofree char *earlier = fs_read(path, LARGEST_REPORT, &(size_t){0}, NULL);
    if (!write_chart_files(folder, files, document, overwrite, err) ||
        !report_file_write(path, text, SEAL_MARKUP, overwrite, err))
        return false;
    remove_stale_charts(folder, files, earlier);
    return true;
}
