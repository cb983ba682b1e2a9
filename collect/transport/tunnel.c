/* Carries a guest's SSH connection inside its host's. It opens no port on this machine. */
#include "login.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define IDLE_MS 100

struct Tunnel {
	Login *host;
	ssh_channel channel;
	int socket; /* the guest's session has the other end */
	GThread *thread;
	int closing;

	char inbound[64 * 1024];
	size_t inbound_start, inbound_end;
};

/* These give the number of bytes moved, or -1 at the end. Neither waits, so neither starves. */
static gssize
carry_inbound(Tunnel *tunnel)
{
	if (tunnel->inbound_start == tunnel->inbound_end) {
		int count = ssh_channel_read_nonblocking(tunnel->channel, tunnel->inbound,
							 sizeof(tunnel->inbound), 0);

		if (count <= 0)
			return count < 0 || ssh_channel_is_eof(tunnel->channel) ? -1 : 0;
		tunnel->inbound_start = 0;
		tunnel->inbound_end = (size_t)count;
	}

	gssize sent =
		send(tunnel->socket, tunnel->inbound + tunnel->inbound_start,
		     tunnel->inbound_end - tunnel->inbound_start, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent < 0)
		return errno == EAGAIN ? 0 : -1;
	tunnel->inbound_start += (size_t)sent;
	return sent;
}

static gssize
carry_outbound(Tunnel *tunnel)
{
	char data[64 * 1024];
	size_t room = MIN(sizeof(data), ssh_channel_window_size(tunnel->channel));

	if (!room)
		return 0;

	gssize count = recv(tunnel->socket, data, room, MSG_DONTWAIT);

	if (count <= 0)
		return count < 0 && errno == EAGAIN ? 0 : -1;
	return ssh_channel_write(tunnel->channel, data, (uint32_t)count) == count ? count : -1;
}

static void
wait_for_traffic(const Tunnel *tunnel)
{
	bool backed_up = tunnel->inbound_start < tunnel->inbound_end;
	struct pollfd ends[] = {
		{ tunnel->socket,
		  (short)((backed_up ? POLLOUT : 0) |
			  (ssh_channel_window_size(tunnel->channel) ? POLLIN : 0)),
		  0 },
		{ ssh_get_fd(tunnel->host->session), backed_up ? 0 : POLLIN, 0 },
	};

	poll(ends, G_N_ELEMENTS(ends), IDLE_MS);
}

static void *
carry(void *data)
{
	Tunnel *tunnel = data;

	while (!g_atomic_int_get(&tunnel->closing)) {
		gssize out = carry_outbound(tunnel), in = carry_inbound(tunnel);

		if (in < 0 || out < 0)
			break;
		if (!in && !out)
			wait_for_traffic(tunnel);
	}
	shutdown(tunnel->socket, SHUT_RDWR);
	return NULL;
}

static bool
forward(Tunnel *tunnel, const SshConfig *guest, const Address *via, int *socket, GError **error)
{
	ssh_session host = tunnel->host->session;
	int ends[2];

	tunnel->channel = ssh_channel_new(host);
	if (!tunnel->channel ||
	    ssh_channel_open_forward(tunnel->channel, guest->host, (int)guest->port, "localhost",
				     0) != SSH_OK)
		return fail(error, ERROR_DEVICE, "cannot reach %s from %s: %s", guest->host,
			    via->host, ssh_get_error(host));
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail(error, ERROR_DEVICE, "cannot make a tunnel: %s", g_strerror(errno));
	tunnel->socket = ends[0];
	*socket = ends[1];
	tunnel->thread = g_thread_new("tunnel", carry, tunnel);
	return true;
}

Tunnel *
tunnel_open(const SshConfig *guest, const Address *via, const Access *access, int *socket,
	    GError **error)
{
	Tunnel *tunnel = g_new0(Tunnel, 1);

	tunnel->host = login_open(via, NULL, access, error);
	if (tunnel->host && forward(tunnel, guest, via, socket, error))
		return tunnel;
	tunnel_free(tunnel);
	return NULL;
}

void
tunnel_free(Tunnel *tunnel)
{
	if (!tunnel)
		return;
	if (tunnel->thread) {
		g_atomic_int_set(&tunnel->closing, true);
		g_thread_join(tunnel->thread);
		close(tunnel->socket);
	}
	login_free(tunnel->host);
	g_free(tunnel);
}
