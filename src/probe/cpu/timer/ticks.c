#include "probe/cpu/timer/ticks.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "probe/cpu/protocol.h"

/* The kernel looks at the timer only at its own ticks, which are 1 to 10 ms apart. */
#define PERIOD_NS 1000000
#define PAGE_BYTES 4096
#define LARGEST_STACK ((uintptr_t)64 << 20)

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier): glibc's */

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static socklen_t address_length;
static uint64_t began_ns;
static atomic_uint unloads;
static pthread_key_t thread_end;

static __thread __attribute__((tls_model("initial-exec"))) struct {
    uintptr_t stack_low, stack_high;
    uint64_t sampled_until_ns;
    int timer;
    void *signal_stack;
} thread;

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static Registers registers_of(const mcontext_t *context)
{
#if defined __x86_64__
    return (Registers){context->gregs[REG_RIP], context->gregs[REG_RSP], context->gregs[REG_RBP]};
#elif defined __aarch64__
    return (Registers){.pc = context->pc};
#elif defined __arm__
    return (Registers){.pc = context->arm_pc};
#else
    (void)context;
    return (Registers){0};
#endif
}

/* Of a coroutine's stack, only the present page is known to be there. */
static size_t readable_bytes(uintptr_t sp)
{
    size_t left = sp >= thread.stack_low && sp < thread.stack_high ? thread.stack_high - sp
                                                                   : PAGE_BYTES - sp % PAGE_BYTES;
    return !sp ? 0 : left < STACK_BYTES ? left : STACK_BYTES;
}

/* By bare system calls, since another library may have replaced libc's. */
static void send_sample(TimerSample *sample)
{
    uintptr_t sp = (uintptr_t)sample->registers.sp;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct iovec parts[] = {{sample, sizeof *sample}, {(void *)sp, readable_bytes(sp)}};
    long channel = syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

    if (channel < 0)
        return;
    if (syscall(SYS_connect, channel, &address, address_length) == 0)
        syscall(SYS_sendmsg, channel, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
                MSG_NOSIGNAL);
    syscall(SYS_close, channel);
}

void ticks_forget_code(void)
{
    unloads++;
}

bool ticks_take(const siginfo_t *cause, void *context)
{
    int saved_errno = errno;

    if (cause->si_code != SI_TIMER || cause->si_value.sival_ptr != &address)
        return false;

    uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    TimerSample sample = {began_ns + unloads, now - thread.sampled_until_ns,
                          registers_of(&((ucontext_t *)context)->uc_mcontext)};
    thread.sampled_until_ns = now;
    send_sample(&sample);
    errno = saved_errno;
    return true;
}

/* A coroutine's stack may have no room for a signal. */
static bool provide_signal_stack(void)
{
    stack_t stack;

    if (syscall(SYS_sigaltstack, NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return true;
    stack = (stack_t){.ss_sp = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
                      .ss_size = SIGNAL_STACK_BYTES};
    thread.signal_stack = stack.ss_sp;
    return stack.ss_sp != MAP_FAILED && syscall(SYS_sigaltstack, &stack, NULL) == 0;
}

static void start_timer(void)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK, .sigev_value.sival_ptr = &address};
    /* The first is due at once, so that a short thread has its chance too. */
    const long period[] = {0, PERIOD_NS, 0, 1000};
    sigset_t tick;

    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    thread.sampled_until_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pthread_setspecific(thread_end, NULL);
    if (!provide_signal_stack() ||
        syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) != 0)
        return;
    pthread_setspecific(thread_end, &thread);
    sigemptyset(&tick);
    sigaddset(&tick, TICK);
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &tick, NULL, _NSIG / 8);
    syscall(SYS_timer_settime, thread.timer, 0, period, NULL);
}

/* A sanitizer frees whatever signal stack it finds, so ours is freed only if it is still set. */
static void end_thread(__attribute__((unused)) void *unused)
{
    stack_t stack;

    syscall(SYS_timer_delete, thread.timer);
    if (thread.signal_stack && syscall(SYS_sigaltstack, NULL, &stack) == 0 &&
        stack.ss_sp == thread.signal_stack &&
        syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        munmap(thread.signal_stack, SIGNAL_STACK_BYTES);
}

void ticks_begin_thread(uintptr_t top, size_t stack_size)
{
    thread.stack_high = top;
    thread.stack_low = top - stack_size;
    start_timer();
}

bool ticks_begin(void)
{
    const char *name = getenv(TIMER_VARIABLE);
    struct rlimit stack;

    if (!name || strlen(name) >= sizeof address.sun_path - 1 ||
        pthread_key_create(&thread_end, end_thread) != 0)
        return false;
    memcpy(address.sun_path + 1, name, strlen(name));
    address_length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
    began_ns = clock_ns(CLOCK_MONOTONIC);
    getrlimit(RLIMIT_STACK, &stack);
    pthread_atfork(NULL, NULL, start_timer);
    ticks_begin_thread((uintptr_t)__libc_stack_end,
                       stack.rlim_cur < LARGEST_STACK ? stack.rlim_cur : LARGEST_STACK);
    return true;
}
