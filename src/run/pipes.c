#include "run/pipes.h"

#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/shell.h"
#include "base/shell_pipes.h"
#include "base/text.h"

#define NOTES_FILE "failed-stages"
#define MAX_NOTES_BYTES 4096
#define STAGE_SHOWN 60

static GArray *stages_of(const char *const *argv)
{
    g_autofree char *shell = g_path_get_basename(argv[0]);
    bool is_script = g_strv_contains(WORDS("sh", "dash", "bash"), shell) && argv[1] && argv[2] &&
                     argv[1][0] == '-' && g_str_has_suffix(argv[1], "c") &&
                     !strchr(argv[1] + 1, '-');

    return shell_pipe_stages(is_script ? argv[2] : "");
}

GStrv pipes_watch(const char *const *argv, const char *dir)
{
    g_autoptr(GArray) stages = stages_of(argv);

    if (!stages->len)
        return NULL;

    g_autofree char *path = fs_join(dir, NOTES_FILE), *quoted = shell_quote(path);
    g_autofree guint *starting = g_new0(guint, strlen(argv[2]) + 1);
    GString *script = g_string_new(NULL);
    guint next = 0;

    /* 141 is SIGPIPE: the next stage has had all that it wants. */
    g_string_printf(script, "ckx_stage() { case $1 in 0|141) ;; *) echo \"$2 $1\" >>%s;; esac; }; ",
                    quoted);
    for (guint i = 0; i < stages->len; i++)
        starting[g_array_index(stages, PipeStage, i).start] = i + 1;
    for (guint at = 0; argv[2][at]; at++) {
        if (next < stages->len && g_array_index(stages, PipeStage, next).end == at) {
            g_string_append(script, "; } ");
            next++;
        }
        if (starting[at])
            g_string_append_printf(script, "{ trap 'ckx_stage $? %u' EXIT; ", starting[at] - 1);
        g_string_append_c(script, argv[2][at]);
    }
    unlink(path);

    GStrv watched = g_strdupv((char **)argv);
    g_free(watched[2]);
    watched[2] = g_string_free(script, false);
    return watched;
}

/* Python, Rust and Node turn SIGPIPE into an error of their own, and xargs and tar report it. */
static bool tells_of_closed_pipe(const Job *job)
{
    g_autoptr(GString) said = fs_read_tail(job->err ? job->err : "", MAX_NOTES_BYTES);

    return strstr(said->str, "Broken pipe") || strstr(said->str, "broken pipe") ||
           strstr(said->str, "EPIPE") || strstr(said->str, "signal 13");
}

char *pipes_failure(const char *const *argv, const char *dir, const Job *job, int *status)
{
    g_autofree char *path = fs_join(dir, NOTES_FILE);

    if (!fs_exists(path))
        return NULL;

    g_autoptr(GString) notes = fs_read_tail(path, MAX_NOTES_BYTES);
    g_auto(GStrv) lines = text_split(notes->str, "\n");
    g_autoptr(GArray) stages = stages_of(argv);
    guint count = g_strv_length(lines);
    unlink(path);
    if (count == 1 && tells_of_closed_pipe(job))
        return NULL;

    /* The first line of a tail may be a part of one. */
    char *rest = count ? lines[count > 1 && notes->len == MAX_NOTES_BYTES] : "";
    guint64 index = g_ascii_strtoull(rest, &rest, 10);
    PipeStage stage = g_array_index(stages, PipeStage, MIN(index, stages->len - 1));
    g_autofree char *text =
        g_utf8_make_valid(argv[2] + stage.start, MIN(stage.end - stage.start, STAGE_SHOWN));
    *status = (int)g_ascii_strtoll(rest, NULL, 10);
    return g_strdup_printf("exit status %d from `%s` in a pipeline (write { STAGE || true; } if it "
                           "may fail)",
                           *status, g_strstrip(text));
}
