/*
 * The far end of an SSH connection, `ckx __serve`. The conversation is:
 *
 *     there  {ckx_protocol, version}
 *     home   {order}; each {file} of the bundle; the recording so far, if any; {prepare}
 *     there  {ready}, once all is built
 *     home   {go}
 *     there  the whole recording, as it grows; or {result} of a single run
 *     home   {done}, after which the far end forgets the work
 *
 * An {error, code} may come in place of any message from there.
 */
#pragma once

#include "store/repo.h"

#define SERVE_COMMAND "__serve"
#define SERVE_GREETING "{\"ckx_protocol\":"

/* Talks over standard input and output, and stops when the input ends. */
bool serve_order(const Store *store, GError **err);
