/*
 * The time that each open connection has left. The library's own timeout starts again with every
 * byte, so a client that trickles would keep its connection for ever.
 */
#pragma once

#include "framehouse/base.h"

/* A zeroed one is empty, and so is one whose sockets have all been forgotten. */
typedef struct {
	GMutex lock;
	GSList *all;
} Clients;

/* @deadline_us is on the monotonic clock. */
void clients_set_deadline(Clients *clients, int socket, int64_t deadline_us);
/* Call this before the socket is closed. */
void clients_forget(Clients *clients, int socket);
void clients_drop_late(Clients *clients);
