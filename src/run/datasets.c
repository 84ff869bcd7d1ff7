#include "run/datasets.h"

#include <string.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/text.h"

static bool may_use(const Session *session, const Dataset *dataset, GError **err)
{
    /* Only its properties can put commands into the line. */
    return session->options.dry_run ||
           !json_first(json_get(dataset->entry->meta, "cm_properties")) ||
           entry_check_trust(dataset->entry, session->options.consent, err);
}

bool workload_take_dataset(const Session *session, Workload *workload, GError **err)
{
    const char *line = json_text_or(workload_run_time(workload), "run_cmd_main", "");
    g_autofree char *listed = json_join(json_get(workload->command, "dataset_tags"), ",");
    g_auto(GStrv) tags = text_split(listed, ","); /* real entries have empty ones */
    g_autofree char *uoa = workload_setting(workload, "dataset_uoa", 0),
                    *file = workload_setting(workload, "dataset_file", 0);

    if (!*tags && !uoa && !file)
        return true;
    if (!*tags && !(uoa && (strstr(line, "$#dataset_") || strstr(line, "CK_DATASET_"))))
        return fail_usage(
            err, "the command %s of program:%s has no \"dataset_tags\", so it takes no dataset",
            workload->command->string, session->program->entry->name);

    const Dataset *dataset = workload->dataset =
        dataset_choose(session->store, AS_WORDS(tags), uoa, file, err);
    if (!dataset || !may_use(session, dataset, err))
        return false;

    g_autofree char *absence = dataset_absence(dataset);
    if (absence)
        workload_block(workload, ROW_UNAVAILABLE, absence);
    workload->environment =
        g_environ_setenv(workload->environment, "CK_DATASET_PATH", dataset->folder, true);
    workload->environment = g_environ_setenv(workload->environment, "CK_DATASET_FILENAME",
                                             dataset->chosen ? dataset->chosen : "", true);
    return true;
}

void describe_dataset(Session *session, const Workload *workload, cJSON *description)
{
    const Dataset *dataset = workload->dataset;

    if (!dataset)
        return;

    cJSON *summary = json_object_in(description, "dataset");
    entry_identify(dataset->entry, summary);
    json_set_text(summary, "path", dataset->folder);
    json_set_text(summary, "file", dataset->chosen);
    for (char **name = dataset->files; *name; name++) {
        g_autofree char *path = fs_join(dataset->folder, *name),
                        *key = g_strconcat("dataset/", *name, NULL);
        g_autofree char *sum =
            session_recall(session, WORDS("file", path)) ? NULL : hash_file(path, NULL);
        if (sum)
            session_remember(session, WORDS("file", path), cJSON_CreateString(sum));
        json_set_copy(json_object_in(description, "files"), key,
                      session_recall(session, WORDS("file", path)));
    }
}
