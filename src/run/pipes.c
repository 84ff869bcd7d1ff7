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

/*
 * A note is the stage's number, its status, and whether the next stage still reads, which writing
 * to it shows. 141 is SIGPIPE: the next stage has had all that it wants.
 */
#define NOTE_FUNCTION                                                                              \
    "ckx_stage() { case $1 in 0|141) return;; esac; "                                              \
    "if (echo) 2>/dev/null; then set -- $2 $1 1; else set -- $2 $1 0; fi; echo \"$*\" >>%s; }; "

static bool is_one_of(const char *program, const char *const *names)
{
    return g_strv_contains(names, strrchr(program, '/') ? strrchr(program, '/') + 1 : program);
}

/* Which argument is shell text that runs on this machine; 0 if none is. */
static guint script_index(const char *const *argv)
{
    bool wrapped =
        is_one_of(argv[0], WORDS("env", "taskset", "numactl", "nice", "ionice", "chrt", "setarch",
                                 "timeout", "stdbuf", "time", "perf", "prlimit"));

    for (guint i = 0; argv[i] && argv[i + 1] && argv[i + 2] && (!i || wrapped); i++) {
        const char *flags = argv[i + 1];
        if (is_one_of(argv[i], WORDS("sh", "dash", "bash")) && *flags == '-' &&
            g_str_has_suffix(flags, "c") && !strchr(flags + 1, '-'))
            return i + 2;
    }
    return 0;
}

GStrv pipes_watch(const char *const *argv, const char *dir)
{
    guint index = script_index(argv), next = 0;
    const char *command = index ? argv[index] : "";
    g_autoptr(GArray) stages = shell_pipe_stages(command);

    if (!stages->len)
        return NULL;

    g_autofree char *path = fs_join(dir, NOTES_FILE), *quoted = shell_quote(path);
    g_autofree guint *starting = g_new0(guint, strlen(command) + 1);
    GString *script = g_string_new(NULL);

    g_string_printf(script, NOTE_FUNCTION, quoted);
    for (guint i = 0; i < stages->len; i++)
        starting[g_array_index(stages, PipeStage, i).start] = i + 1;
    for (guint at = 0; command[at]; at++) {
        if (next < stages->len && g_array_index(stages, PipeStage, next).end == at) {
            g_string_append(script, "; } ");
            next++;
        }
        if (starting[at]) {
            const char *program = text_after(command + at, "exec ");
            g_string_append_printf(script, "{ trap 'ckx_stage $? %u' EXIT; ", starting[at] - 1);
            /* It would replace the shell that is to write the note. */
            at += program && *program && !strchr("-| ", *program) && !starting[program - command]
                      ? strlen("exec ")
                      : 0;
        }
        g_string_append_c(script, command[at]);
    }
    unlink(path);

    GStrv watched = g_strdupv((char **)argv);
    g_free(watched[index]);
    watched[index] = g_string_free(script, false);
    return watched;
}

/*
 * Python, Rust and others turn SIGPIPE into an error of their own. That the reader has gone does
 * not show it alone: in `false | true` it never read.
 */
static bool was_cut_off(const char *later_stages, const Job *job)
{
    g_autoptr(GString) said = fs_read_tail(job->err ? job->err : "", MAX_NOTES_BYTES);

    return g_regex_match_simple("\\b(head|grep|sed|awk|cmp|dd|read)\\b", later_stages, G_REGEX_RAW,
                                0) ||
           g_regex_match_simple("broken ?pipe|EPIPE", said->str, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

char *pipes_failure(const char *const *argv, const char *dir, const Job *job, int *status)
{
    g_autofree char *path = fs_join(dir, NOTES_FILE);

    if (!fs_exists(path))
        return NULL;

    const char *command = argv[script_index(argv)];
    g_autoptr(GString) notes = fs_read_tail(path, G_MAXINT);
    g_autoptr(GArray) stages = shell_pipe_stages(command);
    unlink(path);
    /* An empty file is a note that could not be written. */
    for (char *rest = notes->str; *rest || !notes->len;
         rest += strcspn(rest, "\n"), rest += *rest != '\0') {
        guint64 index = g_ascii_strtoull(rest, &rest, 10);
        PipeStage stage = g_array_index(stages, PipeStage, MIN(index, stages->len - 1));
        *status = (int)g_ascii_strtoll(rest, &rest, 10);
        if (text_after(rest, " 0") && was_cut_off(command + stage.end, job))
            continue;

        g_autofree char *text =
            g_utf8_make_valid(command + stage.start, MIN(stage.end - stage.start, STAGE_SHOWN));
        return g_strdup_printf("exit status %d from `%s` in a pipeline (write { STAGE || true; } "
                               "if it may fail)",
                               *status, g_strstrip(text));
    }
    return NULL;
}
