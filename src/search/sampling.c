#include "search/sampling.h"

#include <math.h>
#include <string.h>

#include "analysis/values.h"
#include "base/words.h"
#include "plan/search.h"
#include "plan/space.h"

#define DEFAULT_SAMPLES 100
#define BATCH 20
/* Under a budget of time, a small batch first shows what a sample costs. */
#define TRIAL_BATCH 4
/* After this many draws in a row that were all made before, the space is taken to be used up. */
#define MOST_REPEATS 2000

typedef struct {
    GHashTable *drawn; /* the names of the samples so far */
    GStrv refused;
    int samples, draws;
    double seconds;
} Tally;

static void tally_clear(Tally *tally)
{
    g_hash_table_unref(tally->drawn);
    g_strfreev(tally->refused);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

/* A compiler quotes the option that it does not know. A log may also echo the whole command. */
static bool is_blamed(const char *log, const char *flag)
{
    g_auto(GStrv) lines = text_split(log, "\n");
    g_autofree char *spelled = g_strdup(flag);

    if (text_after(flag, "--param "))
        spelled[strlen("--param")] = '=';

    g_autofree char *plain = g_strconcat("'", spelled, "'", NULL),
                    *curly = g_strconcat("‘", spelled, "’", NULL);
    for (char **line = lines; *line; line++) {
        if (strstr(*line, "error: ") && (strstr(*line, plain) || strstr(*line, curly)))
            return true;
    }
    return false;
}

static void count_sample(Tally *tally, const TableVariant *variant)
{
    const SearchCandidate *candidate = candidate_of(variant);
    const char *log = NULL;

    tally->samples++;
    g_hash_table_add(tally->drawn, flags_name(candidate->flags));
    if (!candidate->build_failed)
        return;
    variant_status(variant, &log);
    WORDS_EACH (flag, log ? candidate->flags : NULL) {
        if (is_blamed(log, flag))
            words_merge(&tally->refused, WORDS(flag));
    }
}

static Tally take_tally(const GPtrArray *stages)
{
    Tally tally = {.drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .refused = g_new0(char *, 1)};

    g_hash_table_add(tally.drawn, g_strdup(BASELINE_LEVEL));
    LIST_EACH (const SearchStage, stage, stages) {
        const Recording *recording = stage->recording;
        if (stage->kind != STAGE_SAMPLE)
            continue;
        tally.draws = MAX(recording->header->stage->draws, 0);
        tally.seconds += recording->header->stage->build_seconds +
                         (recording->outcome ? recording->outcome->seconds : NAN);
        for (guint i = 1; i < stage->variants->len; i++)
            count_sample(&tally, stage->variants->pdata[i]);
    }
    return tally;
}

/* How many more samples the time allows. */
static double affordable(const Tally *tally, double budget)
{
    if (isnan(budget))
        return INFINITY;
    return tally->samples ? floor((budget - tally->seconds) / tally->seconds * tally->samples)
                          : TRIAL_BATCH;
}

static GStrv draw_new(const SearchHistory *history, Tally *tally)
{
    for (int attempt = 0; attempt < MOST_REPEATS; attempt++) {
        g_autoptr(cJSON) drawn = space_draw(history->space, history->plan->seed, tally->draws++);
        g_auto(GStrv) flags = g_new0(char *, 1);
        JSON_EACH (flag, drawn) {
            if (!words_have(tally->refused, flag->valuestring))
                words_add(&flags, flag->valuestring);
        }
        if (g_hash_table_add(tally->drawn, flags_name(flags)))
            return g_steal_pointer(&flags);
    }
    return NULL;
}

StageKind propose_samples(const SearchHistory *history, Proposal *proposal)
{
    g_auto(Tally) tally = take_tally(history->stages);
    double budget = history->plan->search_budget;
    int most = history->plan->samples ? history->plan->samples
               : isnan(budget)        ? DEFAULT_SAMPLES
                                      : PLAN_MAX_VARIANTS;
    double wanted = fmin(MIN(BATCH, most - tally.samples), affordable(&tally, budget));
    int count = 0;

    for (; count < wanted; count++) {
        g_auto(GStrv) flags = draw_new(history, &tally);
        if (!flags)
            break;
        proposal_add(proposal, flags);
    }
    if (count) {
        proposal->stage->draws = tally.draws;
        return STAGE_SAMPLE;
    }
    proposal->stage->sampling_stopped_by = g_strdup(tally.samples >= most ? "samples"
                                                    : wanted < 1          ? "budget"
                                                                          : "space");
    proposal->stage->refused = g_steal_pointer(&tally.refused);
    return STAGE_NONE;
}
