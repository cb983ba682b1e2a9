/*
 * Commands over SSH. Files travel through commands too: a device then needs no SFTP server, and no
 * read can outlast its deadline, as those of libssh's SFTP client do.
 */
#include "login.h"

typedef struct {
	Link base;
	Login *login;
} SshLink;

typedef struct {
	Channel base;
	ssh_channel ssh;
} SshChannel;

static gssize
read_stream(Channel *base, Stream stream, void *buffer, size_t size, int wait_ms)
{
	ssh_channel channel = ((SshChannel *)base)->ssh;
	int count = ssh_channel_read_timeout(channel, buffer, (uint32_t)size,
					     stream == STREAM_ERRORS, wait_ms);

	if (count > 0)
		return count;
	if (!ssh_is_connected(ssh_channel_get_session(channel)))
		return CHANNEL_BROKEN;
	return count == SSH_ERROR || ssh_channel_is_eof(channel) ? CHANNEL_ENDED : 0;
}

/* Writing more than the window has room for would wait. */
static gssize
write_input(Channel *base, const void *data, size_t size)
{
	ssh_channel channel = ((SshChannel *)base)->ssh;
	uint32_t room = (uint32_t)MIN(size, ssh_channel_window_size(channel));
	int count = room ? ssh_channel_write(channel, data, room) : 0;

	return count < 0 ? CHANNEL_ENDED : count;
}

static void
end_input(Channel *base)
{
	ssh_channel_send_eof(((SshChannel *)base)->ssh);
}

/*
 * When a command exits, Dropbear 2022.83 also closes any channel that has no command yet. So the
 * exit is waited for, before the next channel is opened.
 */
static void
free_channel(Channel *base)
{
	ssh_channel channel = ((SshChannel *)base)->ssh;

	if (ssh_channel_is_eof(channel))
		ssh_channel_get_exit_status(channel);
	ssh_channel_free(channel);
	g_free(base);
}

static Channel *
start(Link *link, const char *command, GError **error)
{
	ssh_session session = ((SshLink *)link)->login->session;
	SshChannel channel = { { read_stream, write_input, end_input, free_channel },
			       ssh_channel_new(session) };

	if (channel.ssh && ssh_channel_open_session(channel.ssh) == SSH_OK &&
	    ssh_channel_request_exec(channel.ssh, command) == SSH_OK)
		return g_memdup2(&channel, sizeof(channel));
	link->lost = true;
	fail(error, ERROR_DEVICE, "cannot start a command: %s",
	     *ssh_get_error(session) ? ssh_get_error(session) : "the device does not answer");
	ssh_channel_free(channel.ssh);
	return NULL;
}

static void
free_link(Link *base)
{
	SshLink *link = (SshLink *)base;

	login_free(link->login);
	g_free(link);
}

Link *
ssh_link_open(const Address *address, const Address *via, Access *access, GError **error)
{
	SshLink link = { { start, free_link, access }, login_open(address, via, access, error) };

	return link.login ? g_memdup2(&link, sizeof(link)) : NULL;
}
