#include "probe/cpu/profiler/perf_events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fields.h"

/* Each run has its own period, so that none keeps step with the program. */
#define SHORTEST_PERIOD_NS 900000
#define LONGEST_PERIOD_NS 1100000
/* Any user may lock this much for each CPU, and usually 8 MiB more. */
#define RING_BYTES ((size_t)512 << 10)
#define SPARE_BYTES ((size_t)4 << 20)

#ifdef __x86_64__
#define USER_REGISTERS (1 << 6 | 1 << 7 | 1 << 8) /* bp, sp and ip */
#else
#define USER_REGISTERS 0
#endif

typedef struct {
    Fd fd;
    struct perf_event_mmap_page *page;
    uint64_t tail;
} Ring;

struct PerfEvents {
    GArray *rings;
    size_t mapped_bytes;
    uint64_t period_ns;
};

/* What follows a record's header. */
typedef struct {
    uint64_t ip;
    uint32_t pid, tid;
    uint64_t time;
    uint64_t abi, fp, sp, pc, room; /* then the stack, and how much of it was filled */
} SampleRecord;

typedef struct {
    uint32_t pid, tid;
    uint64_t start, length, offset;
    char path[];
} MapRecord;

static Fd open_event(const PerfEvents *events, pid_t launcher, int cpu, bool with_kernel)
{
    /* It stays off in the launcher. A child inherits it, and its exec switches it on. */
    struct perf_event_attr request = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof request,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = events->period_ns,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       (USER_REGISTERS ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
        .sample_regs_user = USER_REGISTERS,
        .sample_stack_user = STACK_BYTES,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = !with_kernel,
        .exclude_hv = 1,
        .mmap = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = RING_BYTES / 4,
    };
    return (Fd)syscall(SYS_perf_event_open, &request, launcher, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

void perf_events_close(PerfEvents *events)
{
    for (guint i = 0; i < events->rings->len; i++) {
        munmap(g_array_index(events->rings, Ring, i).page, events->mapped_bytes);
        close(g_array_index(events->rings, Ring, i).fd);
    }
    g_array_unref(events->rings);
    g_free(events);
}

/* An inherited event can be mapped only if it is for one CPU. */
static PerfEvents *open_rings(pid_t launcher, int cpus, size_t ring_bytes, bool with_kernel)
{
    PerfEvents *events = g_new(PerfEvents, 1);

    *events =
        (PerfEvents){g_array_new(false, false, sizeof(Ring)), ring_bytes + (size_t)getpagesize(),
                     (uint64_t)g_random_int_range(SHORTEST_PERIOD_NS, LONGEST_PERIOD_NS)};
    for (int cpu = 0; cpu < cpus; cpu++) {
        Ring ring = {.fd = open_event(events, launcher, cpu, with_kernel)};
        if (ring.fd < 0 && errno == ENODEV)
            continue; /* it is offline */
        ring.page =
            mmap(NULL, events->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
        if (ring.page == MAP_FAILED) {
            fd_close(ring.fd);
            perf_events_close(events);
            return NULL;
        }
        g_array_append_val(events->rings, ring);
    }
    if (!events->rings->len)
        g_clear_pointer(&events, perf_events_close);
    return events;
}

PerfEvents *perf_events_open(pid_t launcher)
{
    int cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
    size_t largest = RING_BYTES;
    PerfEvents *events = NULL;

    while (2 * largest * (size_t)cpus <= SPARE_BYTES)
        largest *= 2;
    /* Time in the kernel goes to the code that entered it, where that may be seen. */
    for (int with_kernel = USER_REGISTERS != 0; !events && with_kernel >= 0; with_kernel--) {
        for (size_t bytes = largest; !events && bytes >= RING_BYTES; bytes /= 2)
            events = open_rings(launcher, cpus, bytes, with_kernel);
    }
    return events;
}

static const uint8_t *byte_at(const Ring *ring, uint64_t position)
{
    return (const uint8_t *)ring->page + ring->page->data_offset + position % ring->page->data_size;
}

/* Records are made of aligned words, so none of those is split by the ring's end. */
static uint64_t word_at(const Ring *ring, uint64_t offset)
{
    return *(const uint64_t *)(const void *)byte_at(ring, ring->tail + offset);
}

static struct perf_event_header header_at(const Ring *ring)
{
    return *(const struct perf_event_header *)(const void *)byte_at(ring, ring->tail);
}

/* UINT64_MAX if the ring is empty. */
static uint64_t next_time(const Ring *ring)
{
    if (ring->tail == __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE))
        return UINT64_MAX;

    struct perf_event_header header = header_at(ring);
    return word_at(ring, header.type == PERF_RECORD_SAMPLE
                             ? sizeof header + offsetof(SampleRecord, time)
                             : header.size - sizeof(uint64_t));
}

static void take_sample(const PerfEvents *events, Stacks *stacks, const SampleRecord *sample)
{
    StackCopy stack = {.registers.pc = USER_REGISTERS ? sample->pc : sample->ip};

    if (USER_REGISTERS && sample->abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    if (USER_REGISTERS && sample->abi == PERF_SAMPLE_REGS_ABI_64 && sample->room) {
        const uint64_t *words = (const uint64_t *)(sample + 1);
        stack = (StackCopy){{sample->pc, sample->sp, sample->fp},
                            (const uint8_t *)words,
                            words[sample->room / sizeof *words]};
    }
    stacks_add(stacks, process_of((pid_t)sample->pid), &stack, events->period_ns);
}

static void take_record(const PerfEvents *events, Ring *ring, Stacks *stacks)
{
    static uint64_t joined[65536 / sizeof(uint64_t)];
    struct perf_event_header header = header_at(ring);
    size_t before_end = ring->page->data_size - ring->tail % ring->page->data_size;
    const uint8_t *record = byte_at(ring, ring->tail);

    if (header.size > before_end) {
        memcpy(joined, record, before_end);
        memcpy((uint8_t *)joined + before_end, byte_at(ring, 0), header.size - before_end);
        record = (const uint8_t *)joined;
    }

    const void *body = record + sizeof header;
    const pid_t *pids = body;
    const MapRecord *map = body;
    if (header.type == PERF_RECORD_SAMPLE)
        take_sample(events, stacks, body);
    else if (header.type == PERF_RECORD_MMAP)
        process_map(process_of(*pids), map->start, map->length, map->offset, map->path);
    else if (header.type == PERF_RECORD_COMM && header.misc & PERF_RECORD_MISC_COMM_EXEC)
        process_exec(process_of(*pids));
    else if (header.type == PERF_RECORD_FORK && pids[0] != pids[1])
        process_fork(process_of(pids[0]), process_of(pids[1]));
    ring->tail += header.size;
    __atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

/* In order of time, since code may be mapped on one CPU and run on another. */
static void take_records(PerfEvents *events, Stacks *stacks)
{
    uint64_t now = (uint64_t)g_get_monotonic_time() * 1000;

    for (;;) {
        Ring *earliest = NULL;
        uint64_t first = now;
        for (guint i = 0; i < events->rings->len; i++) {
            Ring *ring = &g_array_index(events->rings, Ring, i);
            uint64_t time = next_time(ring);
            earliest = time < first ? ring : earliest;
            first = MIN(first, time);
        }
        if (!earliest)
            return;
        take_record(events, earliest, stacks);
    }
}

void perf_events_sample(PerfEvents *events, Stacks *stacks, Fd until)
{
    guint count = events->rings->len;
    g_autofree struct pollfd *waits = g_new(struct pollfd, count + 1);

    for (guint i = 0; i <= count; i++)
        waits[i] = (struct pollfd){i < count ? g_array_index(events->rings, Ring, i).fd : until,
                                   POLLIN, 0};
    while (!waits[count].revents) {
        poll(waits, count + 1, -1);
        take_records(events, stacks);
        for (guint i = 0; i < count; i++)
            waits[i].fd = waits[i].revents & POLLHUP ? -1 : waits[i].fd;
    }
}
