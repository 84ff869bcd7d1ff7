#include "bundle/lacking.h"

#include "base/words.h"
#include "bundle/outside.h"
#include "store/git_protocol.h"

cJSON *lacking_add(cJSON *lacking, const char *name, const char *kind)
{
    cJSON *one = json_object_in(lacking, name);

    json_set_text(one, "kind", kind);
    json_set_bool(one, "large", false);
    json_set_bool(one, "withheld", false);
    return one;
}

static bool holds(const Bundle *bundle, const char *sum)
{
    g_autofree char *kept = text_is_empty(sum) ? NULL : bundle_content(bundle, sum);
    return kept != NULL;
}

static void add_files(const Bundle *bundle, const cJSON *group, cJSON *lacking)
{
    JSON_EACH (file, group) {
        const char *sum = file->valuestring;
        if (holds(bundle, sum))
            continue;

        g_autofree char *label = bundle_label(bundle, group->string, file->string);
        cJSON *one = lacking_add(lacking, label, "file");
        bool withheld = bundle_withholds(bundle, group->string, file->string);
        json_set_text(one, "sha256", *sum ? sum : NULL);
        json_set_copy(one, "bytes", json_get(bundle->large, sum));
        json_set_bool(one, "large", !withheld && !text_equal(group->string, BUNDLE_NAMED));
        json_set_bool(one, "withheld", withheld);
    }
}

static void add_downloads(const Bundle *bundle, cJSON *lacking)
{
    LIST_EACH (const Download, download, bundle->downloads) {
        if (json_get(bundle_group(bundle, BUNDLE_DOWNLOADS), download->name) &&
            holds(bundle, json_text(bundle_group(bundle, BUNDLE_DOWNLOADS), download->name)))
            continue;

        cJSON *one = lacking_add(lacking, download->name, "download");
        json_set_text(one, "url", download->url);
        json_set_text(one, "sha256", download->sha256);
        json_set_bool(one, "large", download->bytes > DOWNLOAD_MAX_KEPT_BYTES);
        if (download->bytes)
            json_set_number(one, "bytes", (double)download->bytes);
    }
}

static void add_revisions(const Bundle *bundle, cJSON *lacking)
{
    const cJSON *pieces = bundle_group(bundle, BUNDLE_REVISIONS);
    bool held = json_first(pieces);

    JSON_EACH (path, json_get(bundle->withheld, BUNDLE_COMMITTED)) {
        if (cJSON_IsString(path))
            json_set_bool(lacking_add(lacking, path->valuestring, "file"), "withheld", true);
    }
    JSON_EACH (piece, pieces) {
        held = held && (holds(bundle, piece->valuestring) ||
                        bundle_withholds(bundle, BUNDLE_REVISIONS, piece->string));
    }
    if (held || !json_get(bundle->plan, "revisions"))
        return;

    g_autoptr(Revisions) revisions = revisions_read(json_get(bundle->plan, "revisions"));
    cJSON *one = lacking_add(lacking, BUNDLE_REVISIONS, "revisions");
    json_set_bool(one, "large", true);
    LIST_EACH (const Revision, level, revisions->levels) {
        if (level->commit)
            json_push_unique(json_list_in(one, "commits"), level->commit);
    }
}

void bundle_add_lacking(const Bundle *bundle, cJSON *lacking)
{
    JSON_EACH (group, bundle->files) {
        g_auto(GStrv) outside = outside_paths(bundle, group);
        if (!g_strv_contains(WORDS(BUNDLE_OUTPUTS, BUNDLE_DOWNLOADS, BUNDLE_REVISIONS),
                             group->string))
            add_files(bundle, group, lacking);
        WORDS_EACH (path, outside)
            lacking_add(lacking, path, "outside");
    }
    add_downloads(bundle, lacking);
    add_revisions(bundle, lacking);
}

static bool is_file_of(const Bundle *bundle, const char *label)
{
    JSON_EACH (group, bundle->files) {
        const char *rest = text_after(label, group->string);
        const char *name = rest && *rest == '/' && json_get(group, rest + 1) ? rest + 1 : label;
        g_autofree char *own =
            json_get(group, name) ? bundle_label(bundle, group->string, name) : NULL;
        if (text_equal(own, label))
            return true;
    }
    return false;
}

bool bundle_check_bindings(const Bundle *bundle, bool to_send, GError **err)
{
    g_autoptr(cJSON) lacking = cJSON_CreateObject();

    if (json_first(bundle->bindings))
        bundle_add_lacking(bundle, lacking);
    JSON_EACH (binding, bundle->bindings) {
        const char *name = binding->string;
        if (is_file_of(bundle, name) || (json_get(lacking, name) && !to_send))
            continue;
        if (json_get(lacking, name))
            return fail_usage(err,
                              "--bind=%s: only files with a recorded hash can be sent to a target; "
                              "run the replay on that machine",
                              name);
        error_set(err, CKX_USAGE, "--bind: the record has no file \"%s\"; it lacks%s", name,
                  json_first(lacking) ? "" : " none");
        JSON_EACH (file, lacking)
            error_append(err, " \"%s\"", file->string);
        return false;
    }
    return true;
}
