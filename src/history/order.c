#include "history/order.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "store/git_protocol.h"

/* How often a level of `rev` was recorded, and as which commits. */
typedef struct {
    guint recordings;
    GHashTable *commits;
} LevelUse;

static void level_use_free(void *data)
{
    g_hash_table_unref(((LevelUse *)data)->commits);
    g_free(data);
}

static double steadiness(GHashTable *uses, const Occasion *occasion)
{
    const LevelUse *use = g_hash_table_lookup(uses, occasion->level);
    return use ? (double)use->recordings / g_hash_table_size(use->commits) : 0;
}

static GHashTable *count_level_uses(const Observations *all)
{
    GHashTable *uses = g_hash_table_new_full(NULL, NULL, NULL, level_use_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int recording = -1;

    LIST_EACH (const Occasion, occasion, all->occasions) {
        if (occasion->recording != recording)
            g_hash_table_remove_all(seen);
        recording = occasion->recording;
        if (!occasion->level || !g_hash_table_add(seen, (void *)occasion->level))
            continue;

        LevelUse *use = g_hash_table_lookup(uses, occasion->level);
        if (!use) {
            use = g_memdup2(&(LevelUse){0, g_hash_table_new(NULL, NULL)}, sizeof *use);
            g_hash_table_insert(uses, (void *)occasion->level, use);
        }
        use->recordings++;
        g_hash_table_add(use->commits, (void *)occasion->commit);
    }
    return uses;
}

/* Among one recording's revisions: that which keeps its commit far longer than some other does. */
static const char *reference_among(const GPtrArray *occasions, guint from, guint to,
                                   GHashTable *uses)
{
    const Occasion *steadiest = occasions->pdata[from];
    double least = INFINITY;

    for (guint i = from; i < to; i++) {
        const Occasion *occasion = occasions->pdata[i];
        least = fmin(least, steadiness(uses, occasion));
        steadiest = steadiness(uses, occasion) > steadiness(uses, steadiest) ? occasion : steadiest;
    }
    return least > 0 && steadiness(uses, steadiest) >= 2 * least ? steadiest->level : NULL;
}

/* A recording whose reference gave no figure has none to follow either. */
static void take_ratios(Track *track, const char *const *references)
{
    g_autoptr(GArray) plain = g_steal_pointer(&track->observations);

    track->observations = g_array_new(false, false, sizeof(Observation));
    for (guint from = 0, to = 0; from < plain->len; from = to) {
        int recording = observation_at(plain, from)->occasion->recording;
        const char *level = references[recording];
        Observation base = {0};
        for (; to < plain->len && observation_at(plain, to)->occasion->recording == recording; to++)
            base = observation_at(plain, to)->occasion->level == level ? *observation_at(plain, to)
                                                                       : base;
        for (guint i = from; i < to; i++) {
            Observation one = *observation_at(plain, i);
            if (level &&
                (one.occasion == base.occasion || !(base.value > 0) || one.method != base.method))
                continue;
            one.value /= level ? base.value : 1;
            one.reference = level ? base.occasion : NULL;
            g_array_append_val(track->observations, one);
        }
    }
}

void observations_follow_references(Observations *all)
{
    g_autoptr(GHashTable) uses = count_level_uses(all);
    g_autofree const char **references = g_new0(const char *, all->recordings);
    const Occasion *const *occasions = (const Occasion *const *)all->occasions->pdata;

    for (guint from = 0, to = 0; from < all->occasions->len; from = to) {
        while (to < all->occasions->len && occasions[to]->recording == occasions[from]->recording)
            to++;
        references[occasions[from]->recording] = reference_among(all->occasions, from, to, uses);
    }
    LIST_EACH (Track, track, all->tracks)
        take_ratios(track, references);
}

/* The answer of the project that has most of the commits; NULL if none has two. */
static RevisionAnswer *ask_git(GPtrArray *commits, const char *const *projects)
{
    RevisionAnswer *best = NULL;

    WORDS_EACH (project, projects) {
        RevisionAnswer *answer = git_ask_revisions(
            "order", &(RevisionRequest){.project = project, .names = commits}, NULL);
        bool is_better =
            answer && list_length(answer->levels) > (best ? list_length(best->levels) : 1);
        revision_answer_free(is_better ? best : answer);
        best = is_better ? answer : best;
    }
    return best;
}

typedef struct {
    Occasion *occasion;
    guint rank, first_seen;
} Ranked;

static int by_rank(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;

    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->first_seen > b->first_seen) - (a->first_seen < b->first_seen);
}

/* A commit that git does not know stays after the last one before it that git does. */
static void number_commits(Observations *all, const GPtrArray *used, const GPtrArray *in_git)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal),
                          firsts = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(Ranked));
    guint rank = 0;

    LIST_EACH (Revision, revision, in_git)
        g_hash_table_insert(ranks, revision->name, GUINT_TO_POINTER(g_hash_table_size(ranks) + 1));
    LIST_EACH (Occasion, occasion, used) {
        const char *commit = occasion->commit;
        guint known = commit ? GPOINTER_TO_UINT(g_hash_table_lookup(ranks, commit)) : 0,
              first = commit ? GPOINTER_TO_UINT(g_hash_table_lookup(firsts, commit)) : 0;
        Ranked ranked = {occasion, rank = known ? known : rank, order->len};
        if (first)
            ranked = g_array_index(order, Ranked, first - 1);
        else
            g_hash_table_insert(firsts, (void *)commit, GUINT_TO_POINTER(order->len + 1));
        ranked.occasion = occasion;
        g_array_append_val(order, ranked);

        const Revision *revision = known && in_git ? in_git->pdata[known - 1] : NULL;
        if (revision && revision->subject)
            occasion->subject = g_string_chunk_insert_const(all->strings, revision->subject);
    }
    g_array_sort(order, by_rank);

    const Ranked *ranked = (const Ranked *)(void *)order->data;
    for (guint i = 0, position = 0; i < order->len; i++) {
        position += !i || by_rank(&ranked[i - 1], &ranked[i]) != 0;
        ranked[i].occasion->position = (int)position;
    }
}

static int along_axis(const void *left, const void *right)
{
    const Observation *a = left, *b = right;

    return isnan(a->step) || isnan(b->step) ? a->occasion->position - b->occasion->position
                                            : (a->step > b->step) - (a->step < b->step);
}

/* Those that some observation is of, oldest first. A reference is no point on the axis. */
static GPtrArray *used_occasions(const Observations *all)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *used = g_ptr_array_new();

    LIST_EACH (const Track, track, all->tracks) {
        for (guint i = 0; i < track->observations->len; i++)
            g_hash_table_add(seen, (void *)observation_at(track->observations, i)->occasion);
    }
    LIST_EACH (Occasion, occasion, all->occasions) {
        if (g_hash_table_contains(seen, occasion))
            g_ptr_array_add(used, occasion);
    }
    return used;
}

static int by_date(const void *left, const void *right)
{
    return strcmp((*(Occasion *const *)left)->date, (*(Occasion *const *)right)->date);
}

/* A file's own dates are sorted if they are written so that they can be. */
static void number_dates(GPtrArray *used)
{
    bool are_sortable = true;
    int position = 0;

    LIST_EACH (const Occasion, occasion, used) {
        if (!occasion->level || occasion->date != occasion->level)
            return;
        are_sortable =
            are_sortable && g_regex_match_simple("^\\d{4}\\D\\d\\d\\D\\d\\d", occasion->date, 0, 0);
    }
    if (are_sortable)
        g_ptr_array_sort(used, by_date);
    LIST_EACH (Occasion, occasion, used)
        occasion->position = ++position;
}

void observations_order(Observations *all, const char *const *projects, History *history)
{
    g_autoptr(GPtrArray) used = used_occasions(all), commits = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    LIST_EACH (Occasion, occasion, used) {
        occasion->position = occasion->recording + 1;
        if (occasion->commit && g_hash_table_add(seen, (void *)occasion->commit))
            g_ptr_array_add(commits, (void *)occasion->commit);
    }
    history->along = all->step_name ? ALONG_STEPS : commits->len > 1 ? ALONG_COMMITS : ALONG_DATES;
    if (history->along == ALONG_DATES)
        number_dates(used);
    if (history->along == ALONG_COMMITS) {
        g_autoptr(RevisionAnswer) answer = ask_git(commits, projects);
        history->ordered_by_git = answer != NULL;
        number_commits(all, used, answer ? answer->levels : NULL);
    }
    LIST_EACH (Track, track, all->tracks)
        g_array_sort(track->observations, along_axis);
}
