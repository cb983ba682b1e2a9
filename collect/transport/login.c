#include "login.h"

#include "known_hosts.h"

#define DEFAULT_CIPHERS                                                                            \
	"aes128-gcm@openssh.com,aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr"

#define MAX_PROMPT_ROUNDS 4

bool
address_parse(const char *text, Address *address, Texts *texts, GError **error)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"^(?:([^@:/\\s]+)@)?(?|\\[([\\w:.%]+)\\]|(\\w[\\w.-]*))(?::(\\d+))?()$", text,
		G_REGEX_RAW, 0);
	int64_t port = 0;

	if (g_strv_length(parts) < 5 ||
	    (*parts[3] && (!parse_integer(parts[3], &port) || port < 1 || port > UINT16_MAX)))
		return fail(error, ERROR_USAGE,
			    "an address is [USER@]HOST[:PORT], without a password");
	address->user = *parts[1] ? texts_keep(texts, parts[1]) : NULL;
	address->host = texts_keep(texts, parts[2]);
	address->port = (unsigned)port;
	return true;
}

static bool
set_option(ssh_session session, enum ssh_options_e option, const void *value)
{
	return !value || ssh_options_set(session, option, value) == SSH_OK;
}

/* The usual first choice, ChaCha20, takes libssh several times as long. */
static bool
is_fast_cipher(const char *name, G_GNUC_UNUSED const void *data)
{
	return strstr(name, "-gcm@") != NULL;
}

static bool
choose_algorithms(ssh_session session, const SshConfig *config)
{
	const char *allowed = ssh_config_get(config, "ciphers");
	g_autofree char *ciphers =
		prefer_algorithms(allowed ? allowed : DEFAULT_CIPHERS, is_fast_cipher, NULL);
	g_autofree char *host_keys = host_key_algorithms(config);

	return set_option(session, SSH_OPTIONS_CIPHERS_C_S, ciphers) &&
	       set_option(session, SSH_OPTIONS_CIPHERS_S_C, ciphers) &&
	       set_option(session, SSH_OPTIONS_HOSTKEYS, host_keys);
}

static bool
pass_on_settings(ssh_session session, SshConfig *config)
{
	static const struct {
		const char *keyword;
		enum ssh_options_e option;
	} settings[] = {
		{ "compression", SSH_OPTIONS_COMPRESSION },
		{ "identityagent", SSH_OPTIONS_IDENTITY_AGENT },
		{ "kexalgorithms", SSH_OPTIONS_KEY_EXCHANGE },
		{ "macs", SSH_OPTIONS_HMAC_C_S },
		{ "macs", SSH_OPTIONS_HMAC_S_C },
		{ "pubkeyacceptedalgorithms", SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES },
		{ "pubkeyacceptedkeytypes", SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES },
	};
	int offers_keys = !same_text(ssh_config_get(config, "pubkeyauthentication"), "false");

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		if (!set_option(session, settings[i].option,
				ssh_config_get(config, settings[i].keyword)))
			return false;
	/* libssh tries the last one first. */
	for (guint i = config->identities->len; i--;) {
		const char *path = ssh_config_expand(config, config->identities->pdata[i]);

		if (!set_option(session, SSH_OPTIONS_ADD_IDENTITY, ssh_config_escape(config, path)))
			return false;
	}
	return set_option(session, SSH_OPTIONS_PUBKEY_AUTH, &offers_keys);
}

/* libssh gets a socket and no name, and reads neither a configuration nor the known hosts. */
static bool
prepare(ssh_session session, SshConfig *config, const Access *access, GError **error)
{
	g_autofree char *folder = g_build_filename(g_get_home_dir(), ".ssh", NULL);
	long seconds = (access->patience_ns + NS_PER_SECOND - 1) / NS_PER_SECOND;
	const bool no = false;

	if (set_option(session, SSH_OPTIONS_HOST, "server") &&
	    set_option(session, SSH_OPTIONS_PROCESS_CONFIG, &no) &&
	    set_option(session, SSH_OPTIONS_KNOWNHOSTS, "/dev/null") &&
	    set_option(session, SSH_OPTIONS_GLOBAL_KNOWNHOSTS, "/dev/null") &&
	    set_option(session, SSH_OPTIONS_SSH_DIR, folder) &&
	    set_option(session, SSH_OPTIONS_USER, config->user) &&
	    set_option(session, SSH_OPTIONS_TIMEOUT, &seconds) &&
	    choose_algorithms(session, config) && pass_on_settings(session, config))
		return true;
	return fail(error, ERROR_DEVICE, "cannot use the SSH configuration for %s: %s",
		    config->given_host, ssh_get_error(session));
}

/* The session takes @socket. */
static bool
greet(const Login *login, int socket, GError **error)
{
	if (set_option(login->session, SSH_OPTIONS_FD, &socket) &&
	    ssh_connect(login->session) == SSH_OK)
		return true;

	g_autofree char *complaint = login->proxy ? proxy_complaint(login->proxy) : NULL;

	if (complaint && *complaint)
		return fail(error, ERROR_DEVICE, "its proxy says: %s", complaint);
	return fail(error, ERROR_DEVICE, "%s", ssh_get_error(login->session));
}

static bool
reach(Login *login, SshConfig *config, const Address *via, const Access *access, GError **error)
{
	int socket = -1;

	if (via) {
		login->tunnel = tunnel_open(config, via, access, &socket, error);
		if (!login->tunnel)
			return false;
	} else if (proxy_is_wanted(config)) {
		login->proxy = proxy_start(config, access, &socket, error);
	} else {
		socket = tcp_connect(config, access->patience_ns, error);
	}
	if (socket >= 0 && greet(login, socket, error))
		return true;
	g_prefix_error(error, "cannot reach %s: ", config->given_host);
	return false;
}

static bool
check_host(ssh_session session, const SshConfig *config, const Access *access, GError **error)
{
	ssh_key key = NULL;

	if (ssh_get_server_publickey(session, &key) != SSH_OK)
		return fail(error, ERROR_DEVICE, "cannot check the host key of %s: %s",
			    config->given_host, ssh_get_error(session));

	bool genuine = host_key_check(config, key, access->trust_new_hosts, error);

	ssh_key_free(key);
	return genuine;
}

/* An empty passphrase keeps libssh from asking at the terminal. */
static bool
offer_key(ssh_session session, const char *path, char **hint)
{
	ssh_key key = NULL;

	if (ssh_pki_import_privkey_file(path, "", NULL, NULL, &key) != SSH_OK)
		*hint = g_strdup_printf(
			"; '%s' is not a private key that can be read without a passphrase", path);

	bool accepted = key && ssh_userauth_publickey(session, NULL, key) == SSH_AUTH_SUCCESS;

	ssh_key_free(key);
	return accepted;
}

/* ChromeOS test images take a password only as the answer to a prompt. */
static bool
offer_password(ssh_session session, const char *password)
{
	unsigned methods = (unsigned)ssh_userauth_list(session, NULL);
	int answer = SSH_AUTH_DENIED;

	if (methods & SSH_AUTH_METHOD_PASSWORD)
		return ssh_userauth_password(session, NULL, password) == SSH_AUTH_SUCCESS;
	if (!(methods & SSH_AUTH_METHOD_INTERACTIVE))
		return false;
	for (int round = 0; round < MAX_PROMPT_ROUNDS; round++) {
		answer = ssh_userauth_kbdint(session, NULL, NULL);
		if (answer != SSH_AUTH_INFO)
			break;
		for (int i = 0; i < ssh_userauth_kbdint_getnprompts(session); i++)
			ssh_userauth_kbdint_setanswer(session, (unsigned)i, password);
	}
	return answer == SSH_AUTH_SUCCESS;
}

static bool
authenticate(ssh_session session, const Address *address, GError **error)
{
	g_autofree char *hint = NULL;

	if (ssh_userauth_none(session, NULL) == SSH_AUTH_SUCCESS)
		return true;
	if (address->key && offer_key(session, address->key, &hint))
		return true;
	if (address->password && offer_password(session, address->password))
		return true;
	if (ssh_userauth_publickey_auto(session, NULL, "") == SSH_AUTH_SUCCESS)
		return true;
	return fail(error, ERROR_DEVICE, "cannot log in to %s: it accepted no key%s%s",
		    address->host, address->password ? ", nor the password" : "", hint ? hint : "");
}

Login *
login_open(const Address *address, const Address *via, const Access *access, GError **error)
{
	g_autoptr(SshConfig) config = ssh_config_read(address, access, error);

	if (!config)
		return NULL;

	g_autoptr(Login) login = g_new0(Login, 1);

	login->session = ssh_new();
	if (prepare(login->session, config, access, error) &&
	    reach(login, config, via, access, error) &&
	    check_host(login->session, config, access, error) &&
	    authenticate(login->session, address, error))
		return g_steal_pointer(&login);
	return NULL;
}

void
login_free(Login *login)
{
	if (!login)
		return;
	ssh_free(login->session);
	tunnel_free(login->tunnel);
	proxy_free(login->proxy);
	g_free(login);
}
