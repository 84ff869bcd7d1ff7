#include "base/tool.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/interrupt.h"

static void end_with_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(CKX_FAILED);
}

char *tool_output(const Tool *tool, GError **err)
{
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | (tool->keeps_stdin ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    g_autofree char *output = NULL, *said = NULL;
    g_autoptr(GError) failure = NULL;
    int status;

    if (!g_spawn_sync(tool->dir, (char **)tool->argv, (char **)tool->environment, flags,
                      end_with_parent, GINT_TO_POINTER(getpid()), &output,
                      tool->keeps_stderr ? NULL : &said, &status, &failure))
        error_set(err, CKX_FAILED, "%s: %s", tool->if_absent, failure->message);
    else if (g_spawn_check_wait_status(status, &failure))
        return g_steal_pointer(&output);
    else if (interrupt_check(err))
        error_set(err, CKX_FAILED, "%s%s%s", tool->if_failed ? tool->if_failed : "",
                  tool->if_failed ? ": " : "", said && *g_strstrip(said) ? said : failure->message);
    return NULL;
}
