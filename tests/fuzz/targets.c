/* What libFuzzer calls. $FUZZ_TARGET says what the bytes are taken for. */
#include "targets.h"

#include "../../collect/monitor/monitor.h"
#include "../../collect/replayers/metrics.h"
#include "../../ingest/formats/shaders/dump.h"
#include "framehouse/call_writer.h"
#include "framehouse/collect.h"
#include "framehouse/ingest.h"
#include "framehouse/selection.h"
#include "framehouse/track.h"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

static const char *
as_file(const uint8_t *data, size_t size)
{
	static int file = -1;
	static char path[32];

	if (file < 0)
		file = memfd_create("input", 0);
	g_assert_true(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
	g_snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	return path;
}

static bool
accept_block(const CallBlock *block, G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
	return block->rows > 0;
}

static void
fuzz_capture(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) captures = captures_new();
	g_autoptr(GError) error = NULL;

	if (!read_captures(as_file(data, size), &(IngestOptions){ 0 }, captures, &error))
		g_assert_true(error_is(error, ERROR_INPUT));
	for (size_t i = 0; i < captures->len; i++)
		g_assert_true(capture_each_block(captures->pdata[i], accept_block, NULL, NULL));
}

static void
fuzz_dump(const uint8_t *data, size_t size)
{
	int file = open_file(as_file(data, size), NULL);
	g_autoptr(Source) source = source_from_descriptor(file, NULL, NULL);
	g_autoptr(GError) error = NULL;
	g_autoptr(Input) input = input_new(source, "dump", &error);
	g_autoptr(ApiTrace) trace = input ? read_dump(input, &error) : NULL;

	g_assert_true(trace || error_is(error, ERROR_INPUT));
	close(file);
}

/* Only an ingest goes into archives. */
static void
fuzz_wrappers(const uint8_t *data, size_t size)
{
	static Store *store;
	const char *paths[] = { as_file(data, size), NULL };

	store = store ? store : store_open_temporary(NULL);

	g_autoptr(Ingest) ingest = ingest_new(store, &(IngestOptions){ .dry_run = true },
					      &(IngestObserver){ 0 }, NULL);

	g_assert_true(ingest_paths(ingest, paths, NULL));
}

/* The checksum is made right, or no input would get past it. */
static void
fuzz_block(const uint8_t *data, size_t size)
{
	static CallUnpacker *unpacker;
	g_autoptr(GByteArray) packed = g_byte_array_new();
	uint64_t checksum = GUINT64_TO_LE(XXH3_64bits(data, size));

	unpacker = unpacker ? unpacker : call_unpacker_new();
	g_byte_array_append(
		g_byte_array_append(packed, (const uint8_t *)&checksum, sizeof(checksum)), data,
		(guint)size);

	const CallBlock *block =
		call_unpacker_unpack(unpacker, packed->data, packed->len, ALL_CALL_FIELDS, 0);

	for (size_t row = 0; block && row < block->rows; row++)
		g_assert_true(strlen(block->functions[block->column[CALL_FUNCTION][row]]) <=
			      (size_t)MAX_FUNCTIONS * (MAX_FUNCTION_NAME + 1));
}

/* All that users write by hand, and what devices answer. */
static void
fuzz_settings(const uint8_t *data, size_t size)
{
	const char *path = as_file(data, size);
	g_autofree char *text = g_strndup((const char *)data, size);
	g_autoptr(Selection) selection = selection_new(NULL);
	g_autoptr(Table) metrics = metric_list_new();
	FrameRange range;
	int64_t ns;

	table_free(policy_read(path, NULL));
	farm_free(farm_load(path, true, NULL));
	table_free(read_build_list(path, true, NULL));
	ingest_free(
		ingest_new(NULL, &(IngestOptions){ .layout = text }, &(IngestObserver){ 0 }, NULL));
	if (text) {
		selection_parse(selection, text, NULL);
		frame_range_parse(text, &range, NULL);
		parse_duration(text, 1, &ns);
		metric_list_add(metrics, "device", text);

		g_auto(Readings) readings = readings_parse(text);
		g_autofree char *tidy = metric_selection_tidy(text);

		capture_free(monitor_capture(&readings, NULL));
		if (tidy)
			metric_selection_check(tidy, metrics, NULL);
	}
}

void
fuzz(const char *target, const uint8_t *data, size_t size)
{
	if (same_text(target, "block"))
		fuzz_block(data, size);
	else if (same_text(target, "dump"))
		fuzz_dump(data, size);
	else if (same_text(target, "settings"))
		fuzz_settings(data, size);
	else if (same_text(target, "wrappers"))
		fuzz_wrappers(data, size);
	else
		fuzz_capture(data, size);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz(g_getenv("FUZZ_TARGET"), data, size);
	return 0;
}
