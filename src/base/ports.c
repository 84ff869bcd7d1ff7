#include "base/ports.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fields.h"
#include "base/fs_tree.h"
#include "base/words.h"

#define CONNECT_MICROSECONDS 100000
#define STATE_LISTENING "0A"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static int own_port(Fd fd)
{
    Address own = {0};
    socklen_t size = sizeof own;

    if (getsockname(fd, &own.any, &size) != 0)
        return 0;
    return ntohs(own.any.sa_family == AF_INET ? own.v4.sin_port : own.v6.sin6_port);
}

static Address loopback(int family, int port)
{
    if (family == AF_INET)
        return (Address){.v4 = {.sin_family = AF_INET,
                                .sin_port = htons(port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    return (Address){
        .v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback}};
}

int port_find_free(GError **err)
{
    g_auto(Fd) fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    Address address = loopback(AF_INET, 0);
    int port = fd >= 0 && bind(fd, &address.any, sizeof address.v4) == 0 ? own_port(fd) : 0;

    if (!port)
        error_set_errno(err, "cannot find a free port");
    return port;
}

static bool accepts_on(int family, int port)
{
    g_auto(Fd) fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    Address address = loopback(family, port);
    struct timeval limit = {.tv_usec = CONNECT_MICROSECONDS};

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0 ||
        connect(fd, &address.any, family == AF_INET ? sizeof address.v4 : sizeof address.v6) != 0)
        return false;
    if (own_port(fd) != port)
        return true;

    /* It was given that very port, and reached itself. A reset frees the port at once. */
    struct linger reset = {.l_onoff = 1};
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    return false;
}

bool port_accepts(int port)
{
    return accepts_on(AF_INET, port) || accepts_on(AF_INET6, port);
}

/* As the links in /proc/PID/fd name them. */
static void add_listeners(GHashTable *sockets, const char *table, int port)
{
    enum { LOCAL = 1, STATE = 3, INODE = 9 };
    g_autofree char *ending = g_strdup_printf(":%04X", port);
    FILE *file = fopen(table, "re");
    char line[512];

    for (int number = 0; file && fgets(line, sizeof line, file); number++) {
        g_auto(GStrv) fields = text_split(line, " ");
        if (!number || g_strv_length(fields) <= INODE)
            continue;
        /* They come first, and a load test leaves tens of thousands of the others. */
        if (!text_equal(fields[STATE], STATE_LISTENING))
            break;
        if (g_str_has_suffix(fields[LOCAL], ending))
            g_hash_table_add(sockets, g_strdup_printf("socket:[%s]", fields[INODE]));
    }
    if (file)
        fclose(file);
}

/* A process that hides its descriptors, as a setuid one does, may have any of them. */
static void remove_those_of(GHashTable *sockets, const char *pid)
{
    g_autofree char *fds = fs_join("/proc", pid, "fd"), *tasks = fs_join("/proc", pid, "task");
    g_autoptr(GPtrArray) numbers = fs_list(fds), threads = fs_list(tasks);

    LIST_EACH (const char, number, numbers) {
        g_autofree char *path = fs_join(fds, number), *target = g_file_read_link(path, NULL);
        if (target)
            g_hash_table_remove(sockets, target);
    }
    if (access(fds, R_OK) != 0 && errno == EACCES)
        g_hash_table_remove_all(sockets);
    LIST_EACH (const char, thread, threads) {
        g_autofree char *path = fs_join(tasks, thread, "children"), *line = NULL;
        g_auto(GStrv) children =
            g_file_get_contents(path, &line, NULL, NULL) ? text_split(line, " ") : NULL;
        WORDS_EACH (child, children)
            if (g_hash_table_size(sockets))
                remove_those_of(sockets, child);
    }
}

bool port_is_held_outside(int port, pid_t ancestor)
{
    g_autoptr(GHashTable) sockets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *pid = g_strdup_printf("%d", (int)ancestor);

    add_listeners(sockets, "/proc/net/tcp", port);
    add_listeners(sockets, "/proc/net/tcp6", port);
    /* Twice, since a process that is becoming a daemon changes its parent meanwhile. */
    for (int look = 0; ancestor && look < 2 && g_hash_table_size(sockets); look++)
        remove_those_of(sockets, pid);
    return g_hash_table_size(sockets) > 0;
}
