/* The device called "local": this machine, without SSH. */
#include "link.h"

#include <errno.h>
#include <gio/gio.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* Standard input is a socket, to which one can write without the risk of SIGPIPE. */
typedef struct {
	Channel base;
	GSubprocess *process;
	int input;
	int streams[2];
} LocalChannel;

static gssize
read_stream(Channel *base, Stream stream, void *buffer, size_t size, int wait_ms)
{
	struct pollfd source = { ((LocalChannel *)base)->streams[stream], POLLIN, 0 };

	if (poll(&source, 1, wait_ms) <= 0)
		return 0;

	gssize count = read(source.fd, buffer, size);

	return count > 0 ? count : CHANNEL_ENDED;
}

static gssize
write_input(Channel *base, const void *data, size_t size)
{
	gssize count = send(((LocalChannel *)base)->input, data, size, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (count >= 0)
		return count;
	return errno == EAGAIN ? 0 : CHANNEL_ENDED;
}

static void
end_input(Channel *base)
{
	shutdown(((LocalChannel *)base)->input, SHUT_WR);
}

static void
free_channel(Channel *base)
{
	LocalChannel *channel = (LocalChannel *)base;

	close(channel->input);
	close(channel->streams[STREAM_OUTPUT]);
	close(channel->streams[STREAM_ERRORS]);
	g_clear_object(&channel->process);
	g_free(channel);
}

/* Keeps the terminal's Ctrl-C from the command, which is ended in good order instead. */
static void
leave_terminal(G_GNUC_UNUSED void *data)
{
	setsid();
}

static Channel *
start(G_GNUC_UNUSED Link *link, const char *command, GError **error)
{
	g_autoptr(GSubprocessLauncher) launcher =
		g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
	LocalChannel *channel = g_new(LocalChannel, 1);
	int pairs[3][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 } };
	GError *cause = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(pairs) && !cause; i++)
		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pairs[i]) != 0)
			fail(&cause, ERROR_DEVICE, "cannot start a shell: %s", g_strerror(errno));
	*channel = (LocalChannel){ { read_stream, write_input, end_input, free_channel },
				   .input = pairs[0][0],
				   .streams = { pairs[1][0], pairs[2][0] } };
	g_subprocess_launcher_take_stdin_fd(launcher, pairs[0][1]);
	g_subprocess_launcher_take_stdout_fd(launcher, pairs[1][1]);
	g_subprocess_launcher_take_stderr_fd(launcher, pairs[2][1]);
	g_subprocess_launcher_set_child_setup(launcher, leave_terminal, NULL, NULL);
	if (!cause)
		channel->process = g_subprocess_launcher_spawn(launcher, &cause, "/bin/sh", "-c",
							       command, NULL);
	if (channel->process)
		return &channel->base;
	free_channel(&channel->base);
	fail_from(error, ERROR_DEVICE, cause);
	return NULL;
}

static void
free_link(Link *link)
{
	g_free(link);
}

Link *
local_link_open(Access *access)
{
	return g_memdup2(&(Link){ start, free_link, access }, sizeof(Link));
}
