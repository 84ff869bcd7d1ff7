/*
 * Messages over a pair of pipes: a JSON object on a line, and then, if it has `bytes`, that many
 * bytes of a file. Every wait gives way to an interrupt.
 */
#pragma once

#include "base/fs.h"
#include "target/message.h"

typedef struct Channel Channel;

/* Takes the descriptors. Lines from `remarks`, which may be -1, are shown after `name`. */
Channel *channel_new(Fd in, Fd out, Fd remarks, const char *name);
void channel_free(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

Sink channel_sink(Channel *channel);
/* Its attachment lasts until the next message. */
Message *channel_receive(Channel *channel, GError **err);
/* The next line as it is. */
char *channel_read_line(Channel *channel, GError **err);
/* Whether the last failure was that the other side had gone. */
bool channel_is_cut(const Channel *channel);
/* Remarks are held back until this is called, so that they can explain a failure to connect. */
void channel_show_remarks(Channel *channel);
char *channel_held_remarks(Channel *channel);
