#include "run/references.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/json_print.h"
#include "base/words.h"
#include "bundle/reference_outputs.h"
#include "run/same_output.h"

/* CK's name: CMDKEY-DATASETUID[-FILE][-REPEAT][-VALUE...] */
static char *folder_name(const Workload *workload)
{
    const Dataset *dataset = workload->dataset;
    GString *name = g_string_new(NULL);

    g_string_printf(name, "%s-%s", workload->command->name,
                    dataset ? entry_uid(dataset->entry) : "");
    if (dataset && dataset->chosen)
        g_string_append_printf(name, "-%s", dataset->chosen);
    if (!workload->run_time->output_invariant_of_repeat)
        g_string_append_printf(name, "-%d", workload_repeat(workload));
    WORDS_EACH (variable, workload->run_time->run_correctness_vars) {
        const char *value = g_environ_getenv(workload->run_environment, variable);
        g_string_append_printf(name, "-%s", value ? value : "");
    }
    return g_strdelimit(g_string_free(name, false), "/", '_');
}

/* A bundle's program may be another version than the one whose references this machine has. */
static char *first_digest(const Session *session, const char *reference, const char *output,
                          GError **err)
{
    const Bundle *bundle = session->options.bundle;
    Entry *program = session->program->entry;

    if (bundle) {
        const char *carried = json_text(bundle->references, reference);
        return carried ? g_strdup(carried) : hash_file(output, err);
    }

    g_autofree char *kept =
        session->options.overwrite_references ? NULL : reference_find(program, reference);
    return kept || reference_keep(program, reference, output, err)
               ? hash_file(kept ? kept : output, err)
               : NULL;
}

static const char *digest_of(Session *session, const char *reference, const char *output,
                             const char *recording_dir, GError **err)
{
    if (!session->references)
        session->references = cJSON_CreateObject();
    if (json_get(session->references, reference))
        return json_text(session->references, reference);

    g_autofree char *sum = first_digest(session, reference, output, err);
    g_autofree char *list = recording_dir ? fs_join(recording_dir, REFERENCES_FILE) : NULL;
    json_set_text(session->references, reference, sum);
    return sum && (!list || json_write_file(list, session->references, JSON_INDENT, err))
               ? json_text(session->references, reference)
               : NULL;
}

static char *explain(const Session *session, const char *name, const char *reference,
                     const char *output)
{
    g_autofree char *kept =
        session->options.bundle ? NULL : reference_find(session->program->entry, reference);
    g_autofree char *where = kept ? output_difference(kept, output, (Tolerance){0}) : NULL;

    if (!where)
        return g_strdup_printf("%s differs from the reference output", name);
    return g_strdup_printf("%s differs from the reference %s: %s. If that is as it should be, give "
                           "--overwrite_reference_output or --skip_output_validation",
                           name, kept, where);
}

static GStrv checked_files(const Workload *workload)
{
    return workload->plan->skip_output_validation
               ? NULL
               : workload->run_time->run_correctness_output_files;
}

GStrv references_checked_files(const Session *session, const Workload *workload)
{
    return session->program && checked_files(workload) ? g_strdupv(checked_files(workload))
                                                       : g_new0(char *, 1);
}

void references_clear_outputs(const Workload *workload)
{
    WORDS_EACH (name, checked_files(workload)) {
        g_autofree char *output = fs_join(workload->cwd, name);
        if (!json_get(workload->program->sources, name))
            unlink(output);
    }
}

static char *find_absent(const Workload *workload)
{
    WORDS_EACH (name, checked_files(workload)) {
        g_autofree char *output = fs_join(workload->cwd, name);
        if (!fs_is_file(output))
            return g_strdup_printf("the run left no %s, which is one of its "
                                   "run_correctness_output_files",
                                   name);
    }
    return NULL;
}

bool references_check(Session *session, const Workload *workload, const char *recording_dir,
                      char **difference, GError **err)
{
    *difference = find_absent(workload);
    WORDS_EACH (name, checked_files(workload)) {
        if (*difference)
            break;

        g_autofree char *folder = folder_name(workload), *reference = fs_join(folder, name);
        g_autofree char *output = fs_join(workload->cwd, name);
        const char *expected = digest_of(session, reference, output, recording_dir, err);
        g_autofree char *actual = expected ? hash_file(output, err) : NULL;
        if (!actual)
            return false;
        if (!text_equal(actual, expected))
            *difference = explain(session, name, reference, output);
    }
    return true;
}
