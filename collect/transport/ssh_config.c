/*
 * OpenSSH's client reads the configuration for us, with `ssh -G`. libssh's own reader cannot be
 * asked about a name with an underscore, and passes over a HostName that has one.
 */
#include "ssh_config.h"

#include <pwd.h>
#include <unistd.h>

#define SYSTEM_CONFIG "/etc/ssh/ssh_config"
#define SYSTEM_KNOWN_HOSTS "/etc/ssh/ssh_known_hosts"
#define DEFAULT_PORT 22
#define COMPLAINT_LINES 4

void
ssh_config_free(SshConfig *config)
{
	if (!config)
		return;
	g_ptr_array_unref(config->known_hosts);
	g_ptr_array_unref(config->identities);
	g_hash_table_unref(config->settings);
	texts_release(&config->texts);
	g_free(config);
}

const char *
ssh_config_get(const SshConfig *config, const char *keyword)
{
	return g_hash_table_lookup(config->settings, keyword);
}

static const char *
setting_or(const SshConfig *config, const char *keyword, const char *otherwise)
{
	const char *value = ssh_config_get(config, keyword);

	return value ? value : otherwise;
}

static const char *
token_value(SshConfig *config, char letter)
{
	switch (letter) {
	case '%':
		return "%";
	case 'd':
		return g_get_home_dir();
	case 'h':
		return config->host;
	case 'n':
		return config->given_host;
	case 'p':
		return texts_printf(&config->texts, "%u", config->port);
	case 'r':
		return config->user;
	case 'u':
		return g_get_user_name();
	default:
		return NULL;
	}
}

const char *
ssh_config_expand(SshConfig *config, const char *text)
{
	GString *expanded = g_string_new(NULL);

	while (*text) {
		const char *value = *text == '%' ? token_value(config, text[1]) : NULL;

		if (value) {
			g_string_append(expanded, value);
			text += 2;
		} else {
			g_string_append_c(expanded, *text++);
		}
	}
	return texts_take(&config->texts, g_string_free(expanded, FALSE));
}

const char *
ssh_config_escape(SshConfig *config, const char *text)
{
	GString *escaped = g_string_new(text);

	g_string_replace(escaped, "%", "%%", 0);
	return texts_take(&config->texts, g_string_free(escaped, FALSE));
}

char *
prefer_algorithms(const char *list, bool (*preferred)(const char *name, const void *data),
		  const void *data)
{
	g_auto(GStrv) names = g_strsplit(list, ",", -1);
	g_autoptr(GPtrArray) ordered = g_ptr_array_new();
	int preferred_count = 0;

	for (char **name = names; *name; name++)
		if (preferred(*name, data))
			g_ptr_array_insert(ordered, preferred_count++, *name);
		else
			g_ptr_array_add(ordered, *name);
	g_ptr_array_add(ordered, NULL);
	return g_strjoinv(",", (char **)ordered->pdata);
}

char *
summarise_complaint(const char *printed)
{
	g_autofree char *text = g_strstrip(g_utf8_make_valid(printed, -1));
	g_auto(GStrv) lines = g_regex_split_simple("\\.?\\s*\\n", text, 0, 0);

	return g_strjoinv("; ",
			  lines + MAX(g_strv_length(lines), COMPLAINT_LINES) - COMPLAINT_LINES);
}

/* ssh takes the home folder from the account, whatever $HOME says. */
static bool
ssh_has_the_same_home(void)
{
	struct passwd account, *found = NULL;
	char strings[16384];

	getpwuid_r(getuid(), &account, strings, sizeof(strings), &found);
	return found && same_text(found->pw_dir, g_get_home_dir());
}

/* False if there is no file to read. */
static bool
choose_file(SshConfig *config, const Access *access)
{
	const char *own = texts_printf(&config->texts, "%s/.ssh/config", g_get_home_dir());

	if (access->ssh_config)
		config->file = access->ssh_config;
	else if (g_file_test(own, G_FILE_TEST_EXISTS))
		config->file = ssh_has_the_same_home() ? NULL : own;
	else if (g_file_test(SYSTEM_CONFIG, G_FILE_TEST_EXISTS))
		config->file = SYSTEM_CONFIG;
	else
		return false;
	return true;
}

/* Each line is a keyword and its value. */
static void
take_settings(SshConfig *config, char *lines)
{
	for (char *line; (line = strsep(&lines, "\n"));) {
		const char *keyword = texts_keep(&config->texts, strsep(&line, " "));
		const char *value = texts_keep(&config->texts, line);

		if (!same_text(keyword, "identityfile"))
			g_hash_table_insert(config->settings, (char *)keyword, (char *)value);
		else if (value && !same_text(value, "none"))
			g_ptr_array_add(config->identities, (char *)value);
	}
}

static bool
ask_ssh(SshConfig *config, const Address *address, GError **error)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	/* With one identity named, it lists no default ones, which libssh tries anyway. */
	g_strv_builder_add_many(words, "ssh", "-GT", "-o", "IdentityFile=none", NULL);
	if (config->file)
		g_strv_builder_add_many(words, "-F", config->file, NULL);
	if (address->user)
		g_strv_builder_add_many(words, "-l", address->user, NULL);
	if (address->port)
		g_strv_builder_add_many(words, "-p",
					texts_printf(&config->texts, "%u", address->port), NULL);
	g_strv_builder_add_many(words, "--", address->host, NULL);

	g_auto(GStrv) command = g_strv_builder_end(words);
	g_autofree char *answer = NULL, *printed = NULL;
	g_autoptr(GError) cause = NULL;
	int status;

	if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &answer, &printed,
			  &status, &cause))
		return fail(error, ERROR_DEVICE,
			    "OpenSSH's client is needed to read the SSH configuration: %s",
			    cause->message);
	if (status != 0)
		return fail(error, ERROR_DEVICE, "cannot read the SSH configuration for %s: %s",
			    address->host,
			    texts_take(&config->texts, summarise_complaint(printed)));
	take_settings(config, answer);
	return true;
}

static void
add_known_hosts_file(SshConfig *config, const char *path)
{
	if (g_str_has_prefix(path, "~/"))
		path = texts_printf(&config->texts, "%s%s", g_get_home_dir(), path + 1);
	g_ptr_array_add(config->known_hosts, (char *)texts_keep(&config->texts, path));
}

/* ssh joins paths with spaces, and does not quote those that hold one. */
static void
add_known_hosts_files(SshConfig *config, const char *list)
{
	g_auto(GStrv) paths = g_regex_split_simple(" (?=[/~])", list, 0, 0);

	for (char **path = paths; *path; path++)
		add_known_hosts_file(config, same_text(*path, "none") ? "/dev/null" : *path);
}

static void
choose_known_hosts(SshConfig *config, const Access *access)
{
	const char *list = ssh_config_get(config, "userknownhostsfile");
	const char *default_list = "^(.*/\\.ssh/known_hosts) \\g{1}2$";

	if (access->known_hosts)
		add_known_hosts_file(config, access->known_hosts);
	else if (list && !g_regex_match_simple(default_list, list, 0, 0))
		add_known_hosts_files(config, list);
	else /* in $HOME, where ssh may not look */
		add_known_hosts_files(config, "~/.ssh/known_hosts ~/.ssh/known_hosts2");
	add_known_hosts_files(config,
			      setting_or(config, "globalknownhostsfile", SYSTEM_KNOWN_HOSTS));
}

static bool
name_host_key(SshConfig *config, const Address *address, GError **error)
{
	const char *name = address->host_key_alias;

	if (!name)
		name = ssh_config_get(config, "hostkeyalias");
	if (name && !g_regex_match_simple("^[^\\s,*?!#@|][^\\s,*?]*\\z", name, 0, 0))
		return fail(
			error, ERROR_DEVICE,
			"a host key cannot be filed under the alias '%s'; use one word of letters, digits, '.', '-' and '_'",
			name);
	if (!name && config->port == DEFAULT_PORT)
		name = config->host;
	if (!name)
		name = texts_printf(&config->texts, "[%s]:%u", config->host, config->port);
	config->key_name = texts_take(&config->texts, g_ascii_strdown(name, -1));
	return true;
}

SshConfig *
ssh_config_read(const Address *address, const Access *access, GError **error)
{
	g_autoptr(SshConfig) config = g_new0(SshConfig, 1);
	int64_t port = address->port ? address->port : DEFAULT_PORT;

	config->known_hosts = g_ptr_array_new();
	config->identities = g_ptr_array_new();
	config->settings = g_hash_table_new(g_str_hash, g_str_equal);
	if (choose_file(config, access) && !ask_ssh(config, address, error))
		return NULL;
	if (ssh_config_get(config, "port"))
		parse_integer(ssh_config_get(config, "port"), &port);
	config->port = (unsigned)port;
	config->given_host = address->host;
	config->host = setting_or(config, "hostname", address->host);
	config->user =
		address->user ? address->user : setting_or(config, "user", g_get_user_name());
	choose_known_hosts(config, access);
	return name_host_key(config, address, error) ? g_steal_pointer(&config) : NULL;
}
