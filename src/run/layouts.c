#include "run/layouts.h"

#include <string.h>

#include "analysis/variation.h"
#include "base/fs_tree.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/parallel.h"
#include "base/placeholders.h"
#include "base/words.h"
#include "link/kept.h"
#include "link/relinked.h"
#include "run/built.h"
#include "run/code.h"
#include "run/package_copies.h"

/* It divides the counts at which adaptive rounds stop, so that each layout runs equally often. */
#define DEFAULT_LAYOUTS 20
/* A gate has to narrow its interval to pass, which few layouts may not let it. */
#define GATED_LAYOUTS 80
#define NOT_ASKED "it was measured with --layouts=1"
#define NOT_SEEN                                                                                   \
    "ckx did not see gcc or clang hand it to GNU ld or lld, or it was changed afterwards"
#define NOT_TIMED "no metric that was compared can depend on layout"
#define PINNED "code that is aligned to 64 bytes holds other functions of its file in place"
#define NOT_NEEDED "it was not compared with another build when it was measured"

/* A built file. Variants share it if it is in the caller's folder, or in a package. */
typedef struct Site {
    char *path, *link, *dir; /* the first as it was built */
    char *pinned;            /* a digest of the code that stays in place all the same; or NULL */
    char *stand_in;          /* the path that the runs use */
    uint64_t seed;
    const struct Site *model; /* an earlier variant's copy of the same program; or NULL */
    Relinked *relinked;
    GError *failure;
} Site;

static void site_free(void *data)
{
    Site *site = data;

    g_free(site->path);
    g_free(site->link);
    g_free(site->dir);
    g_free(site->stand_in);
    g_free(site->pinned);
    g_clear_error(&site->failure);
    g_free(site);
}

static char *layouts_dir(const Session *session)
{
    return fs_join(session->work_dir, "layouts");
}

void layouts_recover(const Session *session)
{
    g_autofree char *top = layouts_dir(session);
    g_autoptr(GPtrArray) names = fs_list(top);

    LIST_EACH (const char, name, names) {
        g_autofree char *dir = fs_join(top, name);
        relinked_recover(dir);
    }
    fs_remove_tree(top, NULL);
}

static bool decides_build(const char *key)
{
    return g_strv_contains(WORDS("flags", "lflags", "build", "rev"), key) ||
           text_after(key, "deps.");
}

/* The settings that its build follows, as they were asked for, and so alike on every machine. */
static char *recipe_of(const Workload *workload)
{
    g_autoptr(cJSON) recipe = cJSON_CreateObject(), used = cJSON_CreateArray();
    const char *build = workload->variant->build;

    JSON_EACH (setting, workload->asked) {
        const char *variable = text_after(setting->string, "env.");
        if (!decides_build(setting->string) &&
            !(variable && build && build_reads(workload, build, variable)))
            continue;
        json_set_copy(recipe, setting->string, setting);
        g_free(variant_fill(workload->variant, setting->valuestring, false, 0, used));
    }
    JSON_EACH (name, used)
        json_set_copy(recipe, name->valuestring, json_get(workload->asked, name->valuestring));
    return json_print(recipe, JSON_SORTED);
}

/* Other builds take the places in another order, so that a few rounds cannot favour one of them. */
static uint64_t seed_for(const Workload *workload, const CodeFile *file, int seed)
{
    g_autofree char *own = fs_real_path(workload->dir),
                    *caller = fs_real_path(workload->caller_dir);
    const char *inside = own ? text_after(file->path, own) : NULL,
               *shared =
                   caller && !inside && !file->package ? text_after(file->path, caller) : NULL;
    g_autofree char *recipe = shared ? NULL : recipe_of(workload);
    g_autofree char *key = g_strdup_printf("%d %s %s", seed, recipe ? recipe : "",
                                           shared ? shared : fs_last_part(file->path));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);

    digest[UID_LENGTH] = '\0';
    return g_ascii_strtoull(digest, NULL, 16);
}

static bool holds_secrets(const Workload *workload)
{
    g_autoptr(cJSON) names = cJSON_CreateObject();

    placeholders_list_json(workload->variant->settings, names);
    return json_first(names) || (workload->build && workload->build->fleeting);
}

/* The session takes its own copy, since another ckx may build anew meanwhile. */
static char *find_link(const Session *session, const Workload *workload, const CodeFile *file)
{
    g_autofree char *own = session_links(session), *lasting = lasting_store_of(file->path);
    g_autofree char *built = file->package     ? fs_join(file->package->install_location, LINKS_DIR)
                             : workload->build ? fs_join(workload->build->slot, LINKS_DIR)
                             : workload->cached ? fs_join(workload->cached, LINKS_DIR)
                                                : NULL;
    g_autofree char *link = NULL, *work = fs_real_path(session->work_dir);

    WORDS_EACH (store, WORDS(own, lasting, built))
        link = link ? link : links_find(store, file->path);

    char *copy = link ? links_add(own, link, NULL) : NULL;
    if (copy && text_after(link, own) && !file->package && work && !text_after(file->path, work) &&
        !holds_secrets(workload) && fs_remove_tree(lasting, NULL))
        g_free(links_add(lasting, link, NULL));
    return copy;
}

static const char *why_no_link(const Workload *workload, const CodeFile *file)
{
    if (file->package)
        return NOT_SEEN ", or an older ckx installed its package";
    return text_after(file->path, workload->dir) ? NOT_SEEN : NOT_SEEN ", or it was up to date";
}

static void add_site(Session *session, GPtrArray *sites, const Workload *workload,
                     const CodeFile *file, int seed, cJSON *copies)
{
    Site *site = list_add(&sites, g_new0(Site, 1));
    g_autofree char *top = layouts_dir(session);

    site->path = g_strdup(file->path);
    site->dir = g_strdup_printf("%s/%u", top, sites->len);
    site->seed = seed_for(workload, file, seed);
    site->link = find_link(session, workload, file);
    if (file->is_inspected)
        error_set(&site->failure, CKX_FAILED, "the command measures the file itself");
    else if (!site->link)
        error_set(&site->failure, CKX_FAILED, "%s", why_no_link(workload, file));
    else
        site->stand_in = file->package ? package_copy_of(session, file, copies, &site->failure)
                                       : g_strdup(file->path);
    for (guint i = 0; site->stand_in && workload->build && !site->model && i + 1 < sites->len;
         i++) {
        const Site *earlier = sites->pdata[i];
        if (earlier->stand_in && earlier->seed == site->seed &&
            text_equal(earlier->link, site->link))
            site->model = earlier;
    }
}

static void open_site(void *item, void *copies)
{
    Site *site = item;

    if (site->stand_in && !site->model && interrupt_check(&site->failure))
        site->relinked =
            relinked_new(site->stand_in, site->link, site->dir, copies, site->seed, &site->failure);
    site->pinned = site->relinked ? link_pinned_code(site->link) : NULL;
}

static void follow_model(Site *site)
{
    const Site *model = site->model;

    site->pinned = g_strdup(model->pinned);
    if (model->relinked)
        site->relinked =
            relinked_new_copy(site->stand_in, model->relinked, site->dir, &site->failure);
    else
        site->failure = g_error_copy(model->failure);
}

/* `unmoved` is why no file was relinked, or else NULL. */
static void describe(const Session *session, Workload *workload, const GPtrArray *files,
                     const GPtrArray *sites, const char *unmoved)
{
    LayoutInfo *info = workload->layouts = layout_info_new();
    g_autoptr(cJSON) all = cJSON_CreateArray(), fixed = cJSON_CreateArray();
    bool pinned = false;

    LIST_EACH (const CodeFile, file, files) {
        const Site *site = list_find(sites, file->path);
        json_push_text(all, shown_digest(workload, file->digest));
        if (site && site->relinked &&
            !(file->package && package_copy_is_unused(session, workload, file))) {
            list_add(&workload->relinked, site->relinked);
            if (site->pinned)
                json_push_text(fixed, shown_digest(workload, site->pinned));
            pinned = pinned || site->pinned;
            continue;
        }
        json_push_text(fixed, shown_digest(workload, file->digest));

        const char *why =
            site && site->failure ? site->failure->message : "the program loads it by a fixed path";
        if (!info->reason && site)
            info->reason = g_strdup_printf("%s could not be relinked: %.*s",
                                           fs_last_part(file->path), (int)strcspn(why, "\n"), why);
    }
    info->code = uid_from_json(all);
    info->fixed = json_first(fixed) ? uid_from_json(fixed) : NULL;
    info->reason = info->reason ? info->reason
                                : g_strdup(unmoved  ? unmoved
                                           : pinned ? PINNED
                                                    : NULL);
}

/* In the caller's folder every variant may seem to load every library, so its recipe counts too. */
static bool builds_differ(const Session *session, const GPtrArray *code)
{
    g_autofree char *first = NULL;

    for (guint i = 0; i < code->len; i++) {
        const Workload *workload = session->workloads->pdata[i];
        const GPtrArray *files = code->pdata[i];
        g_autofree char *recipe = files->len ? recipe_of(workload) : NULL;
        g_autoptr(GString) build = g_string_new(NULL);
        LIST_EACH (const CodeFile, file, files)
            g_string_append_printf(build, "%s%s", file->digest,
                                   file->package || text_after(file->path, workload->dir) ? ""
                                                                                          : recipe);
        if (files->len && first && !text_equal(first, build->str))
            return true;
        first = first || !files->len ? first : g_strdup(build->str);
    }
    return false;
}

static bool compares_speeds(const Plan *plan)
{
    WORDS_EACH (metric, plan->metric)
        if (follows_machine(metric, planned_unit(plan, metric)))
            return true;
    LIST_EACH (const Gate, gate, plan->gate)
        if (*gate->metric && follows_machine(gate->metric, planned_unit(plan, gate->metric)))
            return true;
    return !*plan->metric;
}

static bool open_sites(Session *session, GPtrArray *sites, const GPtrArray *code, int seed,
                       GError **err)
{
    g_autoptr(cJSON) copies = cJSON_CreateObject();

    for (guint i = 0; i < code->len; i++) {
        LIST_EACH (const CodeFile, file, code->pdata[i])
            if (!list_find(sites, file->path))
                add_site(session, sites, session->workloads->pdata[i], file, seed, copies);
    }
    parallel_each(sites, open_site, copies, session_jobs(session));
    LIST_EACH (Site, site, sites) {
        if (site->model)
            follow_model(site);
        if (site->relinked)
            g_ptr_array_add(session->relinked, site->relinked);
    }
    LIST_EACH (const Site, site, sites)
        if (site->failure && tells_of_full_disk(site->failure->message))
            return fail(err, "%s", site->failure->message);
    return interrupt_check(err);
}

bool layouts_open(Session *session, int seed, GError **err)
{
    int asked = session->plan->layouts;
    g_autoptr(GHashTable) loaded =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete);
    g_autoptr(GPtrArray) code = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         sites = g_ptr_array_new_with_free_func(site_free);

    LIST_EACH (Workload, workload, session->workloads) {
        bool is_built = !workload->blocked && (workload->build || workload->variant->build);
        if (is_built)
            workload_bind(workload, 0);
        g_ptr_array_add(code, is_built ? code_of(session, workload, asked > 1, loaded)
                                       : g_ptr_array_new());
    }

    const char *unmoved = asked == 1                        ? NOT_ASKED
                          : asked                           ? NULL
                          : !compares_speeds(session->plan) ? NOT_TIMED
                          : builds_differ(session, code)    ? NULL
                                                            : NOT_NEEDED;
    /* In a layout, so that the loader can be asked what it finds. */
    if (!unmoved && !(open_sites(session, sites, code, seed, err) &&
                      layouts_place(session, (Round){0}, 1, err)))
        return false;
    for (guint i = 0; i < code->len; i++) {
        if (list_length(code->pdata[i]))
            describe(session, session->workloads->pdata[i], code->pdata[i], sites, unmoved);
    }
    layouts_end(session);
    session->layouts = !session->relinked->len            ? 0
                       : asked                            ? asked
                       : list_length(session->plan->gate) ? GATED_LAYOUTS
                                                          : DEFAULT_LAYOUTS;
    return asked < 2 || sites->len ||
           fail_usage(err,
                      "--layouts=%d needs code that ckx builds: a compiled program, or a --build",
                      asked);
}

void layouts_begin(Session *session)
{
    LIST_EACH (Workload, workload, session->workloads)
        package_copies_use(session, workload);
}

/* Warm-ups have the first layout, which is linked already. */
static int layout_in(Round round, int count)
{
    return round.warmup ? 1 : round.number % count + 1;
}

typedef struct {
    const Relinked *file;
    int layout;
    GError *failure;
} Link;

static void make_link(void *item, G_GNUC_UNUSED void *data)
{
    Link *link = item;
    relinked_link(link->file, link->layout, &link->failure);
}

/* A few at a time, side by side, and never while a run is being timed. */
static bool link_from(const Session *session, int first, int count, GError **err)
{
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    int rounds = session->plan->repetitions ? session->plan->repetitions : count;
    int last = MIN(MIN(count, rounds),
                   MAX(first, first + session_jobs(session) / (int)session->relinked->len - 1));
    bool good = true;

    LIST_EACH (const Relinked, file, session->relinked) {
        for (int layout = first; layout <= last && relinked_needs(file, first); layout++)
            if (relinked_needs(file, layout))
                g_ptr_array_add(links, g_memdup2(&(Link){file, layout, NULL}, sizeof(Link)));
    }
    parallel_each(links, make_link, NULL, session_jobs(session));
    LIST_EACH (Link, link, links) {
        if (good && link->failure)
            good = fail(err, "layout %d: %s", link->layout, link->failure->message);
        g_clear_error(&link->failure);
    }
    return good;
}

bool layouts_place(const Session *session, Round round, int count, GError **err)
{
    if (!count || !session->relinked->len)
        return true;
    if (!link_from(session, layout_in(round, count), count, err))
        return false;
    LIST_EACH (Relinked, file, session->relinked)
        if (!relinked_place(file, layout_in(round, count), err))
            return false;
    return true;
}

int layout_of_run(const Workload *workload, Round round, int count)
{
    LIST_EACH (const Relinked, file, workload->relinked)
        if (!relinked_is_intact(file))
            return 0;
    return count && workload->relinked ? layout_in(round, count) : 0;
}

void layouts_end(const Session *session)
{
    LIST_EACH (Relinked, file, session->relinked) {
        g_autoptr(GError) failure = NULL;
        if (!relinked_place(file, 0, &failure))
            warn("%s; it is left in another code layout", failure->message);
    }
}
