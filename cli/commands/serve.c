#include "../command.h"

#include "framehouse/server.h"

#include <signal.h>

#define USUAL_ADDRESS "127.0.0.1:8080"
#define USUAL_TIMEOUT_NS (30 * NS_PER_SECOND)
#define TICK_MS 250

static volatile sig_atomic_t stop_requested;

static void
request_stop(G_GNUC_UNUSED int signal)
{
	stop_requested = true;
}

/* Afterwards a second signal ends the program, should a silent database hold up the stop. */
static void
serve_until_signal(Server *server)
{
	const struct sigaction stopping = { .sa_handler = request_stop };
	struct sigaction on_interrupt, on_termination;

	stop_requested = false;
	sigaction(SIGINT, &stopping, &on_interrupt);
	sigaction(SIGTERM, &stopping, &on_termination);
	puts(server_address(server));
	(void)fflush(stdout);
	while (!stop_requested) {
		server_drop_late_clients(server);
		g_poll(NULL, 0, TICK_MS);
	}
	sigaction(SIGINT, &on_interrupt, NULL);
	sigaction(SIGTERM, &on_termination, NULL);
}

static bool
run(Invocation *call, GError **error)
{
	const char *listen = option_text(call, "listen");
	ServerOptions options = {
		.location = warehouse_location(call),
		.listen = listen ? listen : USUAL_ADDRESS,
		.hosts = option_texts(call, "host"),
		.timeout_ns = USUAL_TIMEOUT_NS,
		.warn = refit_observer.warn,
	};

	if (!option_duration(call, "timeout", NS_PER_SECOND, &options.timeout_ns, error))
		return false;
	if (options.timeout_ns <= 0)
		return fail(error, ERROR_USAGE, "--timeout takes a time above 0");

	g_autoptr(Server) server = server_start(&options, error);

	if (server)
		serve_until_signal(server);
	return server != NULL;
}

const Command serve_command = {
	.name = "serve",
	.arguments = "",
	.summary = "serve the report from the live warehouse",
	.description =
		"Gives the report's pages over HTTP, each from what is stored when it is opened,\n"
		"so that every run and comparison has an address. It prints its own address, and\n"
		"runs until it is interrupted. It only reads, and has no log-in: to share it, put\n"
		"it behind a reverse proxy.",
	.examples = "framehouse serve\n"
		    "framehouse serve --listen 127.0.0.1:9000 --host perf.example",
	.options =
		(const Option[]){
			{ "listen", "ADDRESS:PORT",
			  "else " USUAL_ADDRESS "; port 0 takes a free one" },
			{ "host", "NAME", "also answer to this name; may be repeated" },
			{ "timeout", "TIME", "the longest wait for a client or a query; else 30s" },
			{ 0 },
		},
	.run = run,
};
