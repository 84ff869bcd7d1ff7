/* import. */
#include "analysis/analysis.h"
#include "base/fs.h"
#include "base/text.h"
#include "cli/command.h"
#include "record/import.h"

/* How to judge the results is kept with them, so that `show` and `report` need no flags. */
static void keep_question(Table *table, const Question *question, const cJSON *options)
{
    cJSON *plan = json_get(((Recording *)table->recordings->pdata[0])->header, "plan");

    for (const char *const *key = WORDS("metric", "by", "baseline", "margin", "interval",
                                        "higher_is_better", "lower_is_better", "unit");
         *key; key++) {
        if (json_get(options, *key) || text_equal(*key, "unit"))
            json_set_copy(plan, *key, json_get(question->options, *key));
    }
}

/* Here --by names all the columns that are factors, and one of them is compared along. */
static cJSON *question_options(const Invocation *call)
{
    cJSON *options = json_copy(call->options);
    g_auto(GStrv) by = json_words(json_get(options, "by"));

    if (*by && by[1] && json_get(options, "baseline"))
        json_remove(options, "by");
    else if (*by)
        json_set(options, "by", json_from_words(WORDS(*by)));
    return options;
}

static bool import_files(Invocation *call, const char *const *paths, GError **err)
{
    g_auto(GStrv) tags = json_words(json_get(call->options, "tags"));
    Destination destination = {json_text(call->options, "record_repo"),
                               json_text(call->options, "record_uoa"), "import", AS_WORDS(tags)};
    bool stored = !json_yes(call->options, "no_record");

    if (!stored && (destination.name || destination.repo))
        return fail_usage(err, "--no_record contradicts --record_uoa and --record_repo");
    if (stored && !destination_check(call->store, &destination, err))
        return false;

    g_autoptr(cJSON) options = question_options(call);
    g_autoptr(Table) table = import_read(paths, call->options, err);
    g_autoptr(Question) question = table ? question_new(table, options, err) : NULL;
    if (!question || !question_check_metrics(question, table, err))
        return false;
    keep_question(table, question, options);
    return (!stored || import_store(table, call->store, &destination, err)) &&
           present_stored(call, analyse(table, question), err);
}

bool cmd_import(Invocation *call, GError **err)
{
    g_autofree const char **paths = g_new0(const char *, call->operands->len + 1);

    for (guint i = 0; i < call->operands->len; i++)
        paths[i] = call->operands->pdata[i];
    return import_files(call, paths, err);
}
