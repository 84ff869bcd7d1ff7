#include "plan/search.h"

#include "base/random.h"
#include "base/text.h"

bool plan_is_staged(const cJSON *document)
{
    return json_get(document, "search") || json_yes(document, "confirm");
}

cJSON *stage_plan(const cJSON *document, int number)
{
    cJSON *stage = json_copy(document);
    uint64_t state = (uint64_t)number << 32 | (uint32_t)json_int(document, "seed", 0);

    for (const char *const *key =
             WORDS("search", "confirm", "samples", "search_budget", "sample_repetitions");
         *key; key++)
        json_remove(stage, *key);
    if (number > 1)
        json_set_number(stage, "seed", random_below(&state, G_MAXINT));
    return stage;
}

void plan_forget_questions(cJSON *document)
{
    for (const char *const *key =
             WORDS("by", "baseline", "fit", "scaling", "questions", "side_by_side");
         *key; key++)
        json_remove(document, *key);
}

char *candidate_name(const cJSON *flags)
{
    return json_first(flags) ? json_join(flags, " ") : g_strdup(BASELINE_LEVEL);
}

void stage_plan_vary(cJSON *stage, const cJSON *candidates)
{
    cJSON *levels = json_set(json_object_in(stage, "vary"), "flags", cJSON_CreateArray());

    JSON_EACH (candidate, candidates) {
        const cJSON *flags = json_get(candidate, "flags");
        g_autofree char *name = candidate_name(flags);
        cJSON *level = json_push_object(levels);
        json_set_text(level, "name", name);
        json_set_text(json_object_in(level, "set"), "flags",
                      json_first(flags) ? name : json_text_or(stage, "flags", ""));
    }
    if (!json_get(stage, "same_output") && json_length(candidates) > 1)
        json_set_bool(stage, "same_output", true);
    for (const char *const *key = WORDS("same_output", "tolerance");
         *key && json_length(candidates) < 2; key++)
        json_remove(stage, *key);
}
