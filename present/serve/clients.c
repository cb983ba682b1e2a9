#include "clients.h"

#include <sys/socket.h>

typedef struct {
	int socket;
	int64_t deadline_us;
} Client;

static Client *
find_client(const Clients *clients, int socket)
{
	for (const GSList *link = clients->all; link; link = link->next)
		if (((Client *)link->data)->socket == socket)
			return link->data;
	return NULL;
}

void
clients_set_deadline(Clients *clients, int socket, int64_t deadline_us)
{
	g_mutex_lock(&clients->lock);

	Client *client = find_client(clients, socket);

	if (!client) {
		client = g_new(Client, 1);
		clients->all = g_slist_prepend(clients->all, client);
	}
	*client = (Client){ socket, deadline_us };
	g_mutex_unlock(&clients->lock);
}

void
clients_forget(Clients *clients, int socket)
{
	g_mutex_lock(&clients->lock);

	Client *client = find_client(clients, socket);

	clients->all = g_slist_remove(clients->all, client);
	g_free(client);
	g_mutex_unlock(&clients->lock);
}

/* The connection's own thread then finds it ended, and tidies up. */
void
clients_drop_late(Clients *clients)
{
	int64_t now_us = g_get_monotonic_time();

	g_mutex_lock(&clients->lock);
	for (const GSList *link = clients->all; link; link = link->next) {
		const Client *client = link->data;

		if (client->deadline_us < now_us)
			shutdown(client->socket, SHUT_RDWR);
	}
	g_mutex_unlock(&clients->lock);
}
