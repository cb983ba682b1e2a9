/* A ProxyCommand, or the ssh that makes a ProxyJump, with a socket for its input and output. */
#include "route.h"

#include "framehouse/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define HOP "^(?:ssh://)?(?:(.+)@)?(?|\\[(.+)\\]|([^:/]+))(?::(\\d+))?/?()$"

struct Proxy {
	GSubprocess *process;
	int errors; /* a file */
};

bool
proxy_is_wanted(const SshConfig *config)
{
	return ssh_config_get(config, "proxycommand") || ssh_config_get(config, "proxyjump");
}

/* Adds a flag and its value to a command in which tokens are still to be replaced. */
static void
add_flag(GString *command, SshConfig *config, const char *flag, const char *value)
{
	if (!value || !*value)
		return;

	g_autofree char *quoted = g_shell_quote(value);

	g_string_append_printf(command, " %s %s", flag, ssh_config_escape(config, quoted));
}

/* The ProxyCommand that leads through @hop, itself reached by @earlier if that is not NULL. */
static const char *
hop_command(SshConfig *config, const Access *access, char **hop, const char *earlier)
{
	GString *command = g_string_new("ssh -W '[%h]:%p' -o BatchMode=yes");
	Texts *texts = &config->texts;

	add_flag(command, config, "-F", config->file);
	if (access->known_hosts)
		add_flag(command, config, "-o",
			 texts_printf(texts, "UserKnownHostsFile=\"%s\"",
				      ssh_config_escape(config, config->known_hosts->pdata[0])));
	if (access->trust_new_hosts)
		add_flag(command, config, "-o", "StrictHostKeyChecking=accept-new");
	if (earlier)
		add_flag(command, config, "-o", texts_printf(texts, "ProxyCommand=%s", earlier));
	add_flag(command, config, "-l", hop[1]);
	add_flag(command, config, "-p", hop[3]);
	add_flag(command, config, "--", hop[2]);
	return texts_take(texts, g_string_free(command, FALSE));
}

/* ssh's own -J would not pass our options on to the earlier hops. */
static const char *
jump_command(SshConfig *config, const Access *access, GError **error)
{
	const char *list = ssh_config_expand(config, ssh_config_get(config, "proxyjump"));
	g_auto(GStrv) hops = g_strsplit(list, ",", -1);
	const char *command = NULL;

	for (char **hop = hops; *hop; hop++) {
		g_auto(GStrv) parts = g_regex_split_simple(HOP, *hop, 0, 0);

		if (g_strv_length(parts) < 5) {
			fail(error, ERROR_DEVICE, "'%s' in ProxyJump is not [USER@]HOST[:PORT]",
			     *hop);
			return NULL;
		}
		command = hop_command(config, access, parts, command);
	}
	return command;
}

/* A token cannot be quoted, as it may stand within quotes. So its value must need none. */
static bool
check_token(const char *command, const char *token, const char *value, GError **error)
{
	if (!strstr(command, token) || g_regex_match_simple("^[\\w:][\\w.:%@+-]*\\z", value, 0, 0))
		return true;
	return fail(error, ERROR_DEVICE, "'%s' cannot be written into a proxy's command as %s",
		    value, token);
}

static const char *
shell_command(SshConfig *config, const Access *access, GError **error)
{
	const char *command = ssh_config_get(config, "proxycommand");

	if (!command)
		command = jump_command(config, access, error);
	if (!command || !check_token(command, "%h", config->host, error) ||
	    !check_token(command, "%n", config->given_host, error) ||
	    !check_token(command, "%r", config->user, error))
		return NULL;
	return texts_printf(&config->texts, "exec %s", ssh_config_expand(config, command));
}

static bool
spawn(Proxy *proxy, const char *command, int *socket, GError **error)
{
	g_autoptr(GSubprocessLauncher) launcher =
		g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
	const char *shell = g_getenv("SHELL");
	GError *cause = NULL;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return fail(error, ERROR_DEVICE, "cannot start a proxy: %s", g_strerror(errno));
	g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
	g_subprocess_launcher_take_stdout_fd(launcher, fcntl(ends[1], F_DUPFD_CLOEXEC, 0));
	g_subprocess_launcher_take_stderr_fd(launcher, fcntl(proxy->errors, F_DUPFD_CLOEXEC, 0));
	proxy->process = g_subprocess_launcher_spawn(
		launcher, &cause, shell && *shell ? shell : "/bin/sh", "-c", command, NULL);
	if (!proxy->process) {
		close(ends[0]);
		return fail_from(error, ERROR_DEVICE, cause);
	}
	*socket = ends[0];
	return true;
}

Proxy *
proxy_start(SshConfig *config, const Access *access, int *socket, GError **error)
{
	const char *command = shell_command(config, access, error);
	Proxy proxy = { .errors = command ? scratch_file(error) : -1 };

	if (proxy.errors < 0)
		return NULL;
	if (spawn(&proxy, command, socket, error))
		return g_memdup2(&proxy, sizeof(proxy));
	close(proxy.errors);
	return NULL;
}

char *
proxy_complaint(const Proxy *proxy)
{
	char printed[8192] = "";

	if (pread(proxy->errors, printed, sizeof(printed) - 1, 0) < 0)
		return g_strdup("");
	return summarise_complaint(printed);
}

void
proxy_free(Proxy *proxy)
{
	if (!proxy)
		return;
	g_subprocess_send_signal(proxy->process, SIGHUP);
	g_object_unref(proxy->process);
	close(proxy->errors);
	g_free(proxy);
}
