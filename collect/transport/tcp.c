/* Connects to a server by its name. libssh would refuse one with an underscore. */
#include "route.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct addrinfo Endpoints;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Endpoints, freeaddrinfo)

static Endpoints *
look_up(const char *name, unsigned port, GError **error)
{
	g_autofree char *service = g_strdup_printf("%u", port);
	Endpoints *found = NULL;
	int status = getaddrinfo(name, service, &(Endpoints){ .ai_socktype = SOCK_STREAM }, &found);

	if (status != 0)
		fail(error, ERROR_DEVICE, "cannot look up %s: %s", name, gai_strerror(status));
	return found;
}

/* @source may be NULL. Leaves the cause of a failure in errno. */
static int
connect_to(const Endpoints *target, const Endpoints *source, int64_t patience_ns)
{
	int descriptor = socket(target->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct timeval limit = { patience_ns / NS_PER_SECOND, patience_ns % NS_PER_SECOND / 1000 };
	const int yes = 1;

	if (descriptor < 0)
		return -1;
	/* The limit on sending also holds for connect(). */
	if (setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) == 0 &&
	    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes)) == 0 &&
	    (!source || bind(descriptor, source->ai_addr, source->ai_addrlen) == 0) &&
	    connect(descriptor, target->ai_addr, target->ai_addrlen) == 0)
		return descriptor;

	int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;

	close(descriptor);
	errno = cause;
	return -1;
}

int
tcp_connect(const SshConfig *config, int64_t patience_ns, GError **error)
{
	const char *own_address = ssh_config_get(config, "bindaddress");
	g_autoptr(Endpoints) source = own_address ? look_up(own_address, 0, error) : NULL;

	if (own_address && !source)
		return -1;

	g_autoptr(Endpoints) targets = look_up(config->host, config->port, error);

	if (!targets)
		return -1;
	for (const Endpoints *target = targets; target; target = target->ai_next) {
		int descriptor = connect_to(target, source, patience_ns);

		if (descriptor >= 0)
			return descriptor;
	}
	fail(error, ERROR_DEVICE, "%s", g_strerror(errno));
	return -1;
}
