#include "probe/cpu/profiler/timer.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Nothing tells of code that is mapped or generated. */
#define MAPS_LIFETIME_US 50000
/* For a thread that was stopped between connecting and sending. */
#define PATIENCE_US 100000

Fd timer_listen(char *name, size_t room, GError **err)
{
    g_auto(Fd) listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof address;

    /* With no name, the kernel picks an abstract one. */
    if (bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &length) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        error_set_errno(err, "cannot open a socket for samples");
        return -1;
    }
    g_strlcpy(name, address.sun_path + 1, room);
    return fd_steal(&listener);
}

static void take_sample(Fd channel, Stacks *stacks)
{
    static struct {
        TimerSample sample;
        uint8_t stack[STACK_BYTES];
    } message;
    struct ucred sender;

    setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = PATIENCE_US},
               sizeof(struct timeval));
    if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &sender, &(socklen_t){sizeof sender}) != 0 ||
        sender.uid != geteuid())
        return;

    ssize_t length = recv(channel, &message, sizeof message, 0) - (ssize_t)sizeof message.sample;
    if (length < 0)
        return;

    Process *process = process_of(sender.pid);
    gint64 now = g_get_monotonic_time();
    if (process->image != message.sample.image)
        process_exec(process);
    process->image = message.sample.image;
    if (now - process->maps_read_at > MAPS_LIFETIME_US ||
        !process_locate(process, message.sample.registers.pc).module) {
        process_read_maps(process);
        process->maps_read_at = now;
    }
    stacks_add(stacks, process,
               &(StackCopy){message.sample.registers, message.stack, (size_t)length},
               message.sample.weight_ns);
}

void timer_sample(Fd listener, Stacks *stacks, Fd until)
{
    struct pollfd waits[] = {{until, POLLIN, 0}, {listener, POLLIN, 0}};

    while (!waits->revents) {
        poll(waits, G_N_ELEMENTS(waits), -1);
        for (Fd channel; (channel = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
             close(channel))
            take_sample(channel, stacks);
    }
}
