#include "cli/given_secrets.h"

#include <string.h>

#include "base/notice.h"
#include "base/text.h"
#include "bundle/concealed.h"
#include "bundle/stored.h"
#include "record/experiment.h"
#include "secret/secrets.h"
#include "target/dispatch.h"

static void conceal_label(cJSON *label)
{
    g_autofree char *text = cJSON_IsString(label) ? conceal_text(secrets(), label->valuestring,
                                                                 (Manner){.treatment = AS_OUTPUT})
                                                  : NULL;

    if (text && !text_equal(text, label->valuestring))
        cJSON_SetValuestring(label, text);
    JSON_EACH (item, label)
        conceal_label(item);
}

bool conceal_labels(Invocation *call, GError **err)
{
    for (const char *const *key = WORDS("record_uoa", "save_plan"); *key; key++) {
        const char *name = json_text(call->options, *key);
        g_autoptr(GString) concealed =
            name ? conceal(secrets(), name, strlen(name),
                           (Manner){.treatment = AS_MESSAGE, .evident_only = true})
                 : NULL;
        if (concealed)
            return fail_usage(err, "--%s has a secret in it (%s); choose another name", *key,
                              concealed->str);
    }
    conceal_label(json_get(call->options, "tags"));
    conceal_label(json_get(call->options, "message"));
    return true;
}

void take_supplied_secrets(Invocation *call, const cJSON *recorded)
{
    cJSON *env = json_get(call->options, "env");

    secrets_take_supplied(env, "", recorded);
    if (cJSON_IsObject(env) && !json_first(env))
        json_remove(call->options, "env");
}

void take_secrets_typed(Invocation *call)
{
    g_autoptr(cJSON) typed = json_copy(call->options);

    json_set_text(typed, "args", call->rest);
    take_supplied_secrets(call, typed);
}

static void add_dispatched(cJSON *recorded, const char *dir)
{
    g_autoptr(Dispatch) dispatch = dispatch_read(dir, NULL);
    g_autoptr(Bundle) bundle = dispatch ? bundle_read(dispatch->bundle_dir, NULL) : NULL;

    if (bundle) {
        json_push(recorded, struct_json(&dispatch_type, dispatch));
        json_push(recorded, bundle_placeholders(bundle));
    }
}

bool take_secrets_to_resume(Invocation *call, Entry *experiment, GError **err)
{
    if (!json_get(call->options, "env"))
        return true;

    g_autoptr(GPtrArray) recordings = experiment_recordings(experiment),
                         dispatches = dispatch_dirs(experiment);
    g_autoptr(cJSON) recorded = cJSON_CreateArray();
    LIST_EACH (const char, dir, recordings) {
        g_autoptr(RecordingHeader) header = recording_load_header(dir, NULL);
        if (header)
            json_push(recorded, header_json(header));
    }
    LIST_EACH (const char, dir, dispatches)
        add_dispatched(recorded, dir);
    take_supplied_secrets(call, recorded);

    const cJSON *other = json_first(json_get(call->options, "env"));
    return !other || fail_usage(err,
                                "--env.%s is no secret that experiment:%s lacks, and a resume "
                                "changes no setting",
                                other->string, experiment->name);
}

void tell_of_secrets(const cJSON *plan)
{
    g_autoptr(cJSON) found = cJSON_CreateObject();
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    JSON_EACH (member, plan)
        placeholders_list_json(text_equal(member->string, "revisions") ? NULL : member, found);
    JSON_EACH (name, found)
        g_ptr_array_add(names, name->string);

    g_autofree char *list = texts_briefly(names);
    if (*list)
        notice("Secrets are not stored. To run this again later, have %s in the environment.",
               list);
}

void conceal_error(GError *error)
{
    char *message = conceal_text(secrets(), error->message,
                                 (Manner){.treatment = AS_MESSAGE, .evident_only = true});

    g_free(error->message);
    error->message = message;
}
