/*
 * ckx-observe SOCKET MARK PROGRAM ARGV...: becomes a program that takes no preloaded library, under
 * a seccomp filter that tells ckx of each file that it or its children open or start. Linux only.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "observe/calls.h"

/* Since Linux 5.19: a signal no longer interrupts a call that ckx is looking at. */
#define WAIT_KILLABLE (1 << 5)

static int install_filter(void)
{
    enum { COUNT = sizeof observed_calls / sizeof *observed_calls };
    struct sock_filter steps[COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog filter = {COUNT + 3, steps};
    /* A filter would otherwise also turn on a mitigation that slows the program. */
    int flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;

    for (int i = 0; i < COUNT; i++)
        steps[1 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                                                    observed_calls[i].number, COUNT - i, 0);
    steps[COUNT + 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    steps[COUNT + 2] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);

    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, &filter);
    return (int)(listener < 0 && errno == EINVAL
                     ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter)
                     : listener);
}

/* With no listener, ckx notes that the program went unobserved. */
static void hand_in(int channel, int listener, char *mark, char *program)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof listener)];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof listener),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = (struct iovec[]){{mark, 1}, {program, strlen(program)}},
                             .msg_iovlen = 2,
                             .msg_control = listener < 0 ? NULL : &control,
                             .msg_controllen = listener < 0 ? 0 : sizeof control};

    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    sendmsg(channel, &message, MSG_NOSIGNAL);
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (argc < 4 || strlen(argv[1]) >= sizeof address.sun_path - 1) {
        fputs("ckx-observe is started by ckx, not by hand\n", stderr);
        return 2;
    }
    strcpy(address.sun_path + 1, argv[1]);

    int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (connect(channel, (struct sockaddr *)&address,
                offsetof(struct sockaddr_un, sun_path) + 1 + strlen(argv[1])) == 0) {
        int listener = install_filter();
        if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
            listener = install_filter();
        hand_in(channel, listener, argv[2], argv[3]);
        /* If ckx did not get it, the calls fail and do not wait for ever. */
        close(listener);
    }
    execv(argv[3], argv + 4);
    perror(argv[3]);
    return 126;
}
