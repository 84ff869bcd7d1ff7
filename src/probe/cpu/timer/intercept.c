/* libckx-sample.so: the functions of libc that must know of the timer, which the program must not.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "probe/cpu/timer/ticks.h"

/* The definition that this library's hides. */
#define NEXT(function)                                                                             \
    ({                                                                                             \
        static void *_Atomic next;                                                                 \
        if (!next)                                                                                 \
            next = dlsym(RTLD_NEXT, #function);                                                    \
        (__typeof__(&(function)))next;                                                             \
    })

/* Less leaves no room for a tick on some CPUs. */
#define SMALLEST_SIGNAL_STACK 8192

static bool sampling;
/* What the program takes to be the action for TICK. */
static struct sigaction their_action;

static void on_signal(int number, siginfo_t *cause, void *context)
{
    if (ticks_take(cause, context) || their_action.sa_handler == SIG_DFL ||
        their_action.sa_handler == SIG_IGN)
        return;
    if (their_action.sa_flags & SA_SIGINFO)
        their_action.sa_sigaction(number, cause, context);
    else
        their_action.sa_handler(number);
}

static void begin(void)
{
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};

    sampling = ticks_begin() && NEXT(sigaction)(TICK, &action, &their_action) == 0;
}

/* Another library may make its threads before this one's turn to start has come. */
__attribute__((constructor)) static void begin_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, begin);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    struct sigaction old = their_action;

    if (!sampling || number != TICK)
        return NEXT(sigaction)(number, action, before);
    if (action)
        their_action = *action;
    if (before)
        *before = old;
    return 0;
}

sighandler_t signal(int number, sighandler_t handler)
{
    sighandler_t before = their_action.sa_handler;

    if (!sampling || number != TICK)
        return NEXT(signal)(number, handler);
    their_action = (struct sigaction){.sa_handler = handler};
    return before;
}

/* A tick that was held back would charge all the time since the last one to the wrong code. */
int pthread_sigmask(int how, const sigset_t *signals, sigset_t *before)
{
    sigset_t others;

    if (sampling && signals && how != SIG_UNBLOCK) {
        others = *signals;
        sigdelset(&others, TICK);
        signals = &others;
    }
    return NEXT(pthread_sigmask)(how, signals, before);
}

int sigprocmask(int how, const sigset_t *signals, sigset_t *before)
{
    int cause = pthread_sigmask(how, signals, before);

    if (cause)
        errno = cause;
    return cause ? -1 : 0;
}

int sigaltstack(const stack_t *stack, stack_t *before)
{
    bool too_small = sampling && stack && !(stack->ss_flags & SS_DISABLE) &&
                     stack->ss_size < SMALLEST_SIGNAL_STACK;

    return NEXT(sigaltstack)(too_small ? NULL : stack, before);
}

int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);

    ticks_forget_code();
    return result;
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
    ticks_begin_thread((uintptr_t)__builtin_frame_address(0) + 512, start.stack_size);
    return start.routine(start.argument);
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument)
{
    pthread_attr_t usual;

    begin_once();

    ThreadStart *start = sampling ? malloc(sizeof *start) : NULL;
    if (!start)
        return NEXT(pthread_create)(id, attributes, routine, argument);
    *start = (ThreadStart){routine, argument, 0};
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &start->stack_size);
    pthread_attr_destroy(&usual);

    int cause = NEXT(pthread_create)(id, attributes, run_thread, start);
    if (cause)
        free(start);
    return cause;
}
