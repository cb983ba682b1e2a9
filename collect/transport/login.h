/* Logging in to an SSH server, directly or through another. */
#pragma once

#include "route.h"

#include <libssh/libssh.h>

typedef struct {
	ssh_session session;
	Tunnel *tunnel; /* at most one of these two carries it */
	Proxy *proxy;
} Login;

/* Connects, checks the host's key and authenticates. @via is the host of a guest, or NULL. */
Login *login_open(const Address *address, const Address *via, const Access *access, GError **error);
void login_free(Login *login);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Login, login_free)
