/* The bytes that a run reads and writes. The kernel adds a child's to those of whoever reaps it. */
#pragma once

#include <sys/types.h>

#include "launch/protocol.h"

void traffic_start(void);
void traffic_read(LaunchReply *reply);
/* Reads a file from its start, and not on the run's account. A signal handler may call it. */
ssize_t traffic_own_read(int fd, void *buffer, size_t room);
