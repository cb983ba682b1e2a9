/* The ways to a server: over TCP, through a proxy, or through the SSH connection of its host. */
#pragma once

#include "ssh_config.h"

/* Each gives a connected socket, which is then the caller's. This one gives -1 if it fails. */
int tcp_connect(const SshConfig *config, int64_t patience_ns, GError **error);

typedef struct Proxy Proxy;

/* Whether the configuration has a ProxyCommand or a ProxyJump. */
bool proxy_is_wanted(const SshConfig *config);

Proxy *proxy_start(SshConfig *config, const Access *access, int *socket, GError **error);

/* What it has printed, which may be nothing. */
char *proxy_complaint(const Proxy *proxy);
void proxy_free(Proxy *proxy);

typedef struct Tunnel Tunnel;

/* Logs in to @via, and connects from there. */
Tunnel *tunnel_open(const SshConfig *guest, const Address *via, const Access *access, int *socket,
		    GError **error);
void tunnel_free(Tunnel *tunnel);
