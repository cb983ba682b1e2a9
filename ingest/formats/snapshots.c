/* The checksums that `glretrace --snapshot-format=MD5 -s -` prints, a line for each snapshot. */
#include "../format.h"

#include <inttypes.h>

#define MAX_PICTURES 1000000
#define CHECKSUM_DIGITS 32

static bool
is_checksum(const char *text)
{
	return strlen(text) == CHECKSUM_DIGITS &&
	       strspn(text, "0123456789abcdefABCDEF") == CHECKSUM_DIGITS;
}

static void
add_picture(Capture *capture, int64_t frame, const char *checksum, GChecksum *sequence)
{
	Picture picture = { frame, texts_take(&capture->texts, g_ascii_strdown(checksum, -1)) };
	g_autofree char *line = g_strdup_printf("%" PRId64 " %s\n", frame, picture.checksum);

	capture_add(capture, &picture_records, &picture);
	g_checksum_update(sequence, (const guchar *)line, -1);
}

/* A line that is left out would give every later checksum to the wrong frame. */
static bool
read_checksums(Input *input, Snapshots snapshots, Capture *capture, GError **error)
{
	g_autoptr(GChecksum) sequence = g_checksum_new(G_CHECKSUM_MD5);
	int64_t count = 0;
	Line line;

	while (input_next_line(input, &line)) {
		const char *text = g_strstrip(line.text);
		int64_t frame = count * snapshots.every;

		if (!*text)
			continue;
		if (!is_checksum(text) && !line.ended) {
			capture_degrade(capture, STATUS_INCOMPLETE, "its last checksum is cut off");
			break;
		}
		if (!is_checksum(text) && !count)
			continue;
		if (!is_checksum(text))
			return input_fail(input, error,
					  "a checksum of %d digits is expected; keep glretrace's "
					  "standard error out of the file",
					  CHECKSUM_DIGITS);
		if (++count > MAX_PICTURES)
			return input_fail(input, error,
					  "more than %d checksums, which is the limit",
					  MAX_PICTURES);
		if (frame >= snapshots.first_frame && frame <= snapshots.last_frame)
			add_picture(capture, frame, text, sequence);
	}
	capture->sequence_hash = texts_keep(&capture->texts, g_checksum_get_string(sequence));
	return capture_records(capture, &picture_records) ||
	       input_fail(input, error, "none of its %" PRId64 " checksums is of a chosen frame",
			  count);
}

static bool
read_snapshots(Reading *reading, GError **error)
{
	const Snapshots *chosen = reading->options->snapshots;
	g_autoptr(Capture) capture = capture_new("glretrace-snapshots", RANK_RESULT, PICTURE_MODE);

	return read_checksums(reading->input, chosen ? *chosen : EVERY_FRAME, capture, error) &&
	       reading_add(reading, g_steal_pointer(&capture), error);
}

/*
 * One line may come first: a title, or the name of the traced program, which glretrace prints. A
 * lone checksum could be of anything.
 */
static bool
recognise_snapshots(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(
		head, "\\A\\s*+(.*\\R\\s*+)??[0-9a-f]{32}\\h*\\R\\s*+[0-9a-f]{32}\\h*(\\R|\\z)");
}

const Format snapshots_format = { "glretrace snapshots", recognise_snapshots, read_snapshots };
