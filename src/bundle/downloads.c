#include "bundle/downloads.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"

/* Returns the bundle's own, or NULL if it had that already. */
static Download *add(Bundle *bundle, const Download *given)
{
    if (!given->package || !given->file || !given->url || downloads_find(bundle->downloads, given))
        return NULL;

    Download *download = struct_copy(&download_type, given);
    g_autofree char *plain = fs_join(given->package, given->file);
    if (fs_leads_outside(plain)) {
        g_free(plain);
        plain = g_strdup("download");
    }
    g_free(download->name);
    download->name = g_strdup(plain);
    for (int number = 2; list_find(bundle->downloads, download->name); number++) {
        g_free(download->name);
        download->name = g_strdup_printf("%s.%d", plain, number);
    }
    if (download->sha256 && !is_sha256(download->sha256))
        g_clear_pointer(&download->sha256, g_free);
    return list_add(&bundle->downloads, download);
}

static void name_file(Bundle *bundle, const Download *download)
{
    if (download && download->sha256)
        json_set_text(bundle_make_group(bundle, BUNDLE_DOWNLOADS), download->name,
                      download->sha256);
}

void bundle_add_downloads(Bundle *bundle, const Env *env)
{
    GPtrArray *noted = env->install_location ? downloads_noted(env->install_location) : NULL;

    LIST_EACH (const Download, given, noted) {
        const Download *download = add(bundle, given);
        g_autofree char *copy =
            download && download->sha256
                ? fs_join(env->install_location, DOWNLOADS_DIR, download->sha256)
                : NULL;
        g_autofree char *sum = copy ? hash_file(copy, NULL) : NULL;
        if (sum && text_equal(sum, download->sha256))
            bundle_add_file(bundle, BUNDLE_DOWNLOADS, download->name, copy, sum);
        else
            name_file(bundle, download);
    }
    list_free(&download_type, noted);
}

static bool has_package(const Bundle *bundle, guint among_first, const char *package)
{
    for (guint i = 0; i < among_first; i++) {
        if (text_equal(((Download *)bundle->downloads->pdata[i])->package, package))
            return true;
    }
    return false;
}

static void name_stated(Bundle *bundle, guint noted, const GPtrArray *dependencies)
{
    LIST_EACH (const RecordedDependency, dependency, dependencies) {
        const char *package = text_after(dependency->source, "package:");
        GPtrArray *stated = package && !has_package(bundle, noted, package)
                                ? downloads_stated(package, dependency->install_env)
                                : NULL;
        LIST_EACH (const Download, download, stated)
            name_file(bundle, add(bundle, download));
        list_free(&download_type, stated);
        name_stated(bundle, noted, dependency->deps);
    }
}

void bundle_name_downloads(Bundle *bundle, const RecordingHeader *header)
{
    guint noted = list_length(bundle->downloads);

    LIST_EACH (const VariantDescription, variant, header->variants)
        name_stated(bundle, noted, variant->dependencies);
}

bool downloads_differ_here(const Bundle *bundle, const Store *store)
{
    g_autoptr(GPtrArray) envs =
        list_length(bundle->downloads) && store->repos->len ? env_search(store, NULL) : NULL;
    bool differ = false;

    LIST_EACH (const Env, env, envs) {
        GPtrArray *noted = env->install_location ? downloads_noted(env->install_location) : NULL;
        LIST_EACH (const Download, download, noted) {
            const Download *recorded = downloads_find(bundle->downloads, download);
            differ |=
                recorded && recorded->sha256 && !text_equal(recorded->sha256, download->sha256);
        }
        list_free(&download_type, noted);
    }
    return differ;
}

/* Only this machine says which of its paths stands in, whatever the record has there. */
static bool find_stand_in(const Bundle *bundle, Download *download, GError **err)
{
    const char *bound = json_text(bundle->bindings, download->name), *sum = download->sha256;

    g_free(download->path);
    download->path = bound                   ? g_strdup(bound)
                     : sum && is_sha256(sum) ? bundle_content(bundle, sum)
                                             : NULL;
    if (bound && !(download->is_clone ? fs_is_dir : fs_is_file)(bound))
        return fail_usage(err, "--bind=%s: there is no %s %s", download->name,
                          download->is_clone ? "folder" : "file", bound);

    g_autofree char *actual = download->path && sum ? hash_file(download->path, NULL) : NULL;
    if (!download->path || !sum || text_equal(actual, sum))
        return true;
    return bound ? fail(err, "--bind=%s: %s is not the recorded file, whose SHA-256 is %s",
                        download->name, bound, sum)
                 : fail(err, "%s is damaged: it is not the recorded download %s", download->path,
                        download->name);
}

bool bundle_offer_downloads(const Bundle *bundle, GError **err)
{
    GPtrArray *downloads = list_copy(&download_type, bundle->downloads);
    bool good = true;

    LIST_EACH (Download, download, downloads)
        good = good && find_stand_in(bundle, download, err);
    good = good && downloads_note(bundle->repo.path, downloads, err);
    list_free(&download_type, downloads);
    return good;
}
