#include "target/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/interrupt.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/paths.h"
#include "base/text.h"

#define BLOCK_BYTES 65536
#define MAX_LINE_BYTES ((size_t)256 << 20)

struct Channel {
    Fd in, out, remarks;
    char *name;
    char block[BLOCK_BYTES];
    size_t start, end; /* of what is unread in the block */
    GString *remarked;
    bool shows_remarks, cut;
    Scratch *inbox;
    char *attachment;
};

static void on_broken_pipe(G_GNUC_UNUSED int number)
{
}

Channel *channel_new(Fd in, Fd out, Fd remarks, const char *name)
{
    Channel *channel = g_new0(Channel, 1);

    /* Not SIG_IGN, which the measured programs would inherit. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_broken_pipe}, NULL);
    channel->in = in;
    channel->out = out;
    channel->remarks = remarks;
    channel->name = g_strdup(name);
    channel->remarked = g_string_new(NULL);
    g_unix_set_fd_nonblocking(out, true, NULL);
    if (remarks >= 0)
        g_unix_set_fd_nonblocking(remarks, true, NULL);
    return channel;
}

static void print_remarks(Channel *channel)
{
    GString *text = channel->remarked;

    for (char *end; channel->shows_remarks && (end = memchr(text->str, '\n', text->len));) {
        *end = '\0';

        const char *warning = text_after(g_strchomp(text->str), "ckx: warning: ");
        if (warning)
            warn("%s: %s", channel->name, warning);
        else if (*text->str)
            notice("%s: %s", channel->name, text->str);
        g_string_erase(text, 0, end + 1 - text->str);
    }
    if (text->len > BLOCK_BYTES)
        g_string_erase(text, 0, (gssize)(text->len - BLOCK_BYTES));
}

static void read_remarks(Channel *channel)
{
    char block[BLOCK_BYTES];
    ssize_t got = channel->remarks < 0 ? -1 : read(channel->remarks, block, sizeof block);

    if (got == 0)
        fd_close(fd_steal(&channel->remarks));
    g_string_append_len(channel->remarked, block, MAX(got, 0));
    print_remarks(channel);
}

void channel_show_remarks(Channel *channel)
{
    channel->shows_remarks = true;
    print_remarks(channel);
}

char *channel_held_remarks(Channel *channel)
{
    read_remarks(channel);
    g_string_replace(channel->remarked, "\r", "", 0);
    return g_strstrip(g_utf8_make_valid(channel->remarked->str, -1));
}

void channel_free(Channel *channel)
{
    read_remarks(channel);
    fd_close(channel->in);
    fd_close(channel->out);
    fd_close(channel->remarks);
    g_clear_pointer(&channel->inbox, scratch_free);
    g_string_free(channel->remarked, true);
    g_free(channel->attachment);
    g_free(channel->name);
    g_free(channel);
}

bool channel_is_cut(const Channel *channel)
{
    return channel->cut;
}

static bool fail_cut(Channel *channel, GError **err)
{
    channel->cut = true;
    return interrupt_check(err) && fail(err, "the connection was lost");
}

static bool wait_for(Channel *channel, Fd fd, short events, GError **err)
{
    while (interrupt_check(err)) {
        struct pollfd watched[] = {
            {fd, events, 0}, {channel->remarks, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
        if (poll(watched, G_N_ELEMENTS(watched), -1) < 0 && errno != EINTR)
            return fail_errno(err, "cannot wait for the connection");
        if (watched[1].revents)
            read_remarks(channel);
        if (watched[0].revents)
            return true;
    }
    return false;
}

static bool send_bytes(Channel *channel, const char *data, size_t length, GError **err)
{
    while (length) {
        ssize_t sent = write(channel->out, data, length);
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return fail_cut(channel, err);
        if (sent < 0 && !wait_for(channel, channel->out, POLLOUT, err))
            return false;
        data += MAX(sent, 0);
        length -= MAX(sent, 0);
    }
    return true;
}

static bool send_line(Channel *channel, const Message *message, GError **err)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(cJSON) json = message_json(message);

    json_print_to(line, json, JSON_COMPACT);
    g_string_append_c(line, '\n');
    return send_bytes(channel, line->str, line->len, err);
}

static bool send_message(void *self, const Message *message, GError **err)
{
    const char *file = message->attachment;

    if (!file)
        return send_line(self, message, err);

    g_auto(Fd) fd = open(file, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return fail_errno(err, "cannot read %s", file);

    g_autoptr(cJSON) size = cJSON_CreateNumber((double)status.st_size);
    Message announced = *message;
    announced.bytes = size;
    if (!send_line(self, &announced, err))
        return false;
    for (off_t left = status.st_size; left > 0;) {
        char block[BLOCK_BYTES];
        ssize_t got = read(fd, block, MIN(left, BLOCK_BYTES));
        if (got <= 0)
            return fail(err, "cannot read all of %s", file);
        if (!send_bytes(self, block, got, err))
            return false;
        left -= got;
    }
    return true;
}

Sink channel_sink(Channel *channel)
{
    return (Sink){send_message, channel};
}

static bool fill(Channel *channel, GError **err)
{
    while (channel->start == channel->end) {
        if (!wait_for(channel, channel->in, POLLIN, err))
            return false;

        ssize_t got = read(channel->in, channel->block, sizeof channel->block);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            return fail_cut(channel, err);
        channel->start = 0;
        channel->end = MAX(got, 0);
    }
    return true;
}

char *channel_read_line(Channel *channel, GError **err)
{
    g_autoptr(GString) line = g_string_new(NULL);

    while (fill(channel, err)) {
        const char *from = channel->block + channel->start;
        const char *end = memchr(from, '\n', channel->end - channel->start);
        size_t length = end ? (size_t)(end - from) : channel->end - channel->start;
        g_string_append_len(line, from, (gssize)length);
        channel->start += length + (end != NULL);
        if (end)
            return g_string_free(g_steal_pointer(&line), false);
        if (line->len > MAX_LINE_BYTES) {
            error_set(err, CKX_FAILED, "it sent a message of over %zu MiB", MAX_LINE_BYTES >> 20);
            break;
        }
    }
    return NULL;
}

static bool receive_file(Channel *channel, double bytes, GError **err)
{
    g_autofree char *work = path_in_cache("work");

    if (!(bytes >= 0 && bytes < 1e15))
        return fail(err, "it sent a file of no valid size");
    if (!channel->inbox && !(channel->inbox = scratch_new(work, err)))
        return false;
    if (!channel->attachment)
        channel->attachment = fs_join(channel->inbox, "attachment");

    g_auto(Fd) fd = open(channel->attachment, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    for (guint64 left = (guint64)bytes; fd >= 0 && left;) {
        if (!fill(channel, err))
            return false;

        size_t length = MIN(left, channel->end - channel->start);
        if (!fs_write_all(fd, channel->block + channel->start, length))
            return fail_errno(err, "cannot write %s", channel->attachment);
        channel->start += length;
        left -= length;
    }
    return fd >= 0 || fail_errno(err, "cannot write %s", channel->attachment);
}

Message *channel_receive(Channel *channel, GError **err)
{
    g_autofree char *line = channel_read_line(channel, err);
    g_autoptr(Message) message = line ? message_parse(line, "its message", err) : NULL;

    if (message && message->bytes) {
        if (!receive_file(channel, json_value(message->bytes), err))
            return NULL;
        message->attachment = channel->attachment;
    }
    return g_steal_pointer(&message);
}
