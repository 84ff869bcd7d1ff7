#include "run/printed_secrets.h"

#include <string.h>

#include "base/file_kinds.h"
#include "base/fs_draft.h"
#include "base/hash.h"
#include "base/words.h"
#include "import/gzip.h"
#include "redact/conceal.h"
#include "redact/file_set.h"
#include "run/server.h"
#include "secret/secrets.h"

/* Of a longer output a record has only a digest, from which nothing can be guessed. */
#define LONGEST_DIGESTED (64 << 10)
#define LONGEST_UNPACKED (256 << 20)

bool conceal_run_output(const Session *session, Workload *workload, GError **err)
{
    bool kept = session->plan->same_output;
    g_autoptr(GString) concealed =
        kept || session->workloads->len > 1
            ? secrets_conceal_output(workload->out, kept ? BUNDLE_MAX_KEPT_BYTES : LONGEST_DIGESTED)
            : NULL;

    g_free(workload->clean_out);
    workload->clean_out = concealed ? fs_join(workload->dir, "stdout-concealed") : NULL;
    return !concealed ||
           fs_write(workload->clean_out, concealed->str, concealed->len, FS_DERIVED, err);
}

char *digest_run_output(const Workload *workload, const char *path)
{
    g_autoptr(GString) concealed =
        workload->clean_out ? secrets_conceal_output(path, BUNDLE_MAX_KEPT_BYTES) : NULL;

    return concealed ? g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)concealed->str,
                                                   concealed->len)
                     : hash_file_as(path, G_CHECKSUM_MD5, NULL);
}

/* A probe's metrics are named after what the run wrote. Those that become one are added up. */
static void conceal_metric_names(cJSON *metrics)
{
    for (cJSON *metric = json_first(metrics), *next; metric; metric = next) {
        const char *name = metric->string, *ending = strrchr(name, '.');
        next = metric->next;
        if (!probe_of_metric(name) || ending == strchr(name, '.'))
            continue;

        const char *item = strchr(name, '.') + 1;
        g_autoptr(GString) clean =
            conceal(secrets(), item, ending - item, (Manner){.treatment = AS_OUTPUT});
        if (!clean)
            continue;
        g_string_append(g_string_prepend_len(clean, name, item - name), ending);

        double value = json_value(metric);
        cJSON_Delete(cJSON_DetachItemViaPointer(metrics, metric));

        cJSON *sum = json_get(metrics, clean->str);
        if (sum)
            sum->valuedouble += value;
        else
            json_set_number(metrics, clean->str, value);
    }
}

void conceal_run(Run *run)
{
    conceal_metric_names(run->metrics);
    if (run->reason || run->timer || run->cases)
        conceal_struct(&run_type, run);
}

bool conceal_run_trace(const char *dir, GError **err)
{
    g_autoptr(GPtrArray) names = fs_list(dir);

    LIST_EACH (const char, name, names) {
        g_autofree char *path = fs_join(dir, name);
        /* A record keeps no link, and rewriting one would make it a file. */
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || !fs_is_file(path) || fs_size(path) <= 0)
            continue;

        g_autoptr(GBytes) bytes = rewrite_read_file(path, err);
        g_autoptr(GString) concealed =
            bytes ? conceal_trace(secrets(), g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                  : NULL;
        if (!bytes ||
            (concealed && !fs_write(path, concealed->str, concealed->len, FS_DERIVED, err)))
            return false;
    }
    return true;
}

char *conceal_file_name(const char *name)
{
    return conceal_text(secrets(), name, (Manner){.treatment = AS_OUTPUT});
}

static bool holds_secret(const char *bytes, size_t length)
{
    g_autoptr(GString) narrow = content_is_utf16(bytes, length) ? g_string_new(NULL) : NULL;

    /* Without its zero bytes, ASCII in UTF-16 of either order is plain ASCII. */
    for (size_t i = 0; narrow && i < length; i++) {
        if (bytes[i])
            g_string_append_c(narrow, bytes[i]);
    }

    g_autoptr(GString) concealed =
        conceal_output(secrets(), narrow ? narrow->str : bytes, narrow ? narrow->len : length);
    return concealed != NULL;
}

bool file_hides_secret(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t length = 0;

    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return false;
    return (gzip_recognise(bytes) ? gzip_unpack(&bytes, &length, LONGEST_UNPACKED, NULL)
                                  : content_is_utf16(bytes, length)) &&
           holds_secret(bytes, length);
}

void conceal_logs(const Workload *workload, bool with_output)
{
    g_autofree char *step = fs_join(workload->dir, "step.log"),
                    *build = fs_join(workload->dir, "build.log"),
                    *server = fs_join(workload->dir, SERVER_LOG);

    WORDS_EACH (path, WORDS(step, build, server, workload->err, workload->timer_file,
                            with_output ? workload->out : NULL)) {
        /* An entry may name any file for these, and only ckx's own copies are its to change. */
        g_autofree char *real = g_canonicalize_filename(path, NULL);
        if (text_after(real, workload->dir))
            secrets_clean_log(real);
    }
}
