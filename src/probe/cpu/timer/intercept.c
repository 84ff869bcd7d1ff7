/*
 * libckx-sample.so: samples each thread by a timer on its CPU time, where perf events are refused.
 * Such a timer never fires in a thread that sleeps, so it interrupts no wait. The library holds no
 * descriptor and no buffer, which the program could close or be charged for.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "probe/cpu/protocol.h"

/* Unlike SIGPROF, it does no harm to a program that has reset its handlers. */
#define TICK SIGURG
/* The kernel looks at the timer only at its own ticks, which are 1 to 10 ms apart. */
#define PERIOD_NS 1000000
#define PAGE_BYTES 4096
#define LARGEST_STACK ((uintptr_t)64 << 20)

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier): glibc's */

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static socklen_t address_length;
static uint64_t image;
static pthread_key_t thread_end;

static __thread __attribute__((tls_model("initial-exec"))) struct {
    uintptr_t stack_low, stack_high;
    uint64_t sampled_until_ns;
    int timer;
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

static void on_tick(__attribute__((unused)) int number, siginfo_t *cause, void *context)
{
    int saved_errno = errno;

    if (cause->si_code != SI_TIMER)
        return;

    uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    TimerSample sample = {image, now - thread.sampled_until_ns,
                          registers_of(&((ucontext_t *)context)->uc_mcontext)};
    thread.sampled_until_ns = now;
    send_sample(&sample);
    errno = saved_errno;
}

typedef int MaskFunction(int how, const sigset_t *signals, sigset_t *before);

static int next_mask(int how, const sigset_t *signals, sigset_t *before)
{
    static _Atomic(MaskFunction *) next;

    if (!next)
        next = (MaskFunction *)dlsym(RTLD_NEXT, "pthread_sigmask");
    return next(how, signals, before);
}

/* A tick that was held back would charge all the time since the last one to the wrong code. */
int pthread_sigmask(int how, const sigset_t *signals, sigset_t *before)
{
    sigset_t others;

    if (!signals || how == SIG_UNBLOCK || !address_length)
        return next_mask(how, signals, before);
    others = *signals;
    sigdelset(&others, TICK);
    return next_mask(how, &others, before);
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *before)
{
    int cause = pthread_sigmask(how, signals, before);

    if (cause)
        errno = cause;
    return cause ? -1 : 0;
}

static void start_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK};
    /* The first is due at once, so that a short thread has its chance too. */
    const long period[] = {0, PERIOD_NS, 0, 1000};
    sigset_t tick;

    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    thread.sampled_until_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    pthread_setspecific(thread_end, NULL);
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) != 0)
        return;
    pthread_setspecific(thread_end, &thread);
    sigemptyset(&tick);
    sigaddset(&tick, TICK);
    next_mask(SIG_UNBLOCK, &tick, NULL);
    syscall(SYS_timer_settime, thread.timer, 0, period, NULL);
}

static void delete_timer(__attribute__((unused)) void *unused)
{
    syscall(SYS_timer_delete, thread.timer);
}

static void begin(void)
{
    struct sigaction action = {.sa_sigaction = on_tick,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    const char *name = getenv(TIMER_VARIABLE);
    struct rlimit stack;

    if (!name || strlen(name) >= sizeof address.sun_path - 1 ||
        pthread_key_create(&thread_end, delete_timer) != 0)
        return;
    memcpy(address.sun_path + 1, name, strlen(name));
    address_length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name);
    image = clock_ns(CLOCK_MONOTONIC);
    getrlimit(RLIMIT_STACK, &stack);
    thread.stack_high = (uintptr_t)__libc_stack_end;
    thread.stack_low =
        thread.stack_high - (stack.rlim_cur < LARGEST_STACK ? stack.rlim_cur : LARGEST_STACK);
    sigaction(TICK, &action, NULL);
    pthread_atfork(NULL, NULL, start_timer);
    start_timer();
}

/* Another library may make its threads before this one's turn to start has come. */
__attribute__((constructor)) static void begin_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, begin);
}

typedef struct {
    void *(*routine)(void *);
    void *argument;
    size_t stack_size;
} ThreadStart;

static void *run_thread(void *data)
{
    ThreadStart start = *(ThreadStart *)data;

    free(data);
    /* libc's own frames lie above this one, and its record of the thread above those. */
    thread.stack_high = (uintptr_t)__builtin_frame_address(0) + 512;
    thread.stack_low = thread.stack_high - start.stack_size;
    start_timer();
    return start.routine(start.argument);
}

typedef int CreateFunction(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    static _Atomic(CreateFunction *) next;
    pthread_attr_t usual;

    begin_once();

    ThreadStart *start = address_length ? malloc(sizeof *start) : NULL;
    if (!next)
        next = (CreateFunction *)dlsym(RTLD_NEXT, "pthread_create");
    if (!start)
        return next(id, attributes, routine, argument);
    *start = (ThreadStart){routine, argument, 0};
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &start->stack_size);
    pthread_attr_destroy(&usual);

    int cause = next(id, attributes, run_thread, start);
    if (cause)
        free(start);
    return cause;
}
