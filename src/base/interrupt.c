#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static int wake[2] = {-1, -1};

static void on_signal(int number)
{
    int saved = errno;

    caught = number;
    (void)!write(wake[1], "", 1);
    errno = saved;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    /* No SA_RESTART: a prompt or a wait for a lock must give way. */
    struct sigaction action = {.sa_handler = on_signal}, before;

    if (wake[0] >= 0 || pipe2(wake, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        sigaction(numbers[i], NULL, &before);
        if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN) /* nohup is respected */
            sigaction(numbers[i], &action, NULL);
    }
}

int interrupt_signal(void)
{
    return caught;
}

int interrupt_fd(void)
{
    return wake[0];
}

void interrupt_wait(double seconds)
{
    poll(&(struct pollfd){wake[0], POLLIN, 0}, 1, (int)(seconds * 1000));
}

bool interrupt_check(GError **err)
{
    return !caught || fail(err, "interrupted");
}

void interrupt_finish(void)
{
    if (caught) {
        signal(caught, SIG_DFL);
        raise(caught);
    }
}
