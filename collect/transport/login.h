/* Logging in to an SSH server, directly or through another. */
#pragma once

#include "link.h"

#include <libssh/libssh.h>

/* A session with its options set, and not yet connected. */
ssh_session login_prepare(const Address *address, const Access *access, GError **error);

/* Connects, checks the host's key and authenticates. */
bool login_complete(ssh_session session, const Address *address, const Access *access,
		    GError **error);

typedef struct Tunnel Tunnel;

/* Logs in to @via, and makes @session connect through it. Free @session first. */
Tunnel *tunnel_open(ssh_session session, const Address *via, const Access *access, GError **error);
void tunnel_free(Tunnel *tunnel);
