/* A capture while it is being read. */
#include "summary.h"

#include <inttypes.h>
#include <xxhash.h>

static const char *const status_names[] = {
	[STATUS_COMPLETE] = "complete",
	[STATUS_INCOMPLETE] = "incomplete",
	[STATUS_FAILED] = "failed",
};

const char *
status_name(Status status)
{
	return status_names[status];
}

Status
status_from_name(const char *name)
{
	for (Status status = 0; status < STATUS_FAILED; status++)
		if (same_text(name, status_names[status]))
			return status;
	return STATUS_FAILED;
}

Capture *
capture_new(const char *format, Rank rank, const char *mode)
{
	Capture *capture = g_new0(Capture, 1);

	capture->format = intern(format);
	capture->rank = rank;
	capture->mode = intern(mode);
	capture->span_ns = capture->file_bytes = ABSENT;
	capture->stream = intern("");
	capture->measurements = g_array_new(FALSE, FALSE, sizeof(Measurement));
	capture->diagnostics = g_array_new(FALSE, FALSE, sizeof(Diagnostic));
	capture->spools = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)spool_free);
	return capture;
}

void
capture_free(Capture *capture)
{
	if (!capture)
		return;
	call_writer_free(capture->calls);
	g_clear_pointer(&capture->tags, g_array_unref);
	g_clear_pointer(&capture->beginnings, g_array_unref);
	g_clear_pointer(&capture->names, g_hash_table_unref);
	g_array_unref(capture->measurements);
	g_array_unref(capture->diagnostics);
	g_hash_table_unref(capture->spools);
	g_clear_error(&capture->error);
	texts_release(&capture->texts);
	g_free(capture);
}

void
capture_set_time(Capture *capture, const char *text)
{
	g_autoptr(GDateTime) time = parse_time(text);

	if (time)
		capture->captured_at = texts_take(&capture->texts, format_time(time));
}

void
capture_degrade(Capture *capture, Status status, const char *format, ...)
{
	va_list arguments;

	if (status <= capture->status)
		return;
	va_start(arguments, format);
	g_autofree char *problem = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	capture->status = status;
	capture->problem = texts_keep(&capture->texts, problem);
}

void
capture_diagnose(Capture *capture, const char *code, int64_t count, const char *format, ...)
{
	va_list arguments;

	if (count <= 0)
		return;
	for (size_t i = 0; i < capture->diagnostics->len; i++) {
		Diagnostic *earlier = &g_array_index(capture->diagnostics, Diagnostic, i);

		if (same_text(earlier->code, code)) {
			earlier->count += MIN(count, INT64_MAX - earlier->count);
			return;
		}
	}
	va_start(arguments, format);
	g_autofree char *detail = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	Diagnostic diagnostic = { intern(code), count, texts_keep(&capture->texts, detail) };

	g_array_append_val(capture->diagnostics, diagnostic);
}

double
capture_measurement(const Capture *capture, const char *metric)
{
	const char *name = intern(metric);

	for (size_t i = 0; i < capture->measurements->len; i++)
		if (g_array_index(capture->measurements, Measurement, i).metric == name)
			return g_array_index(capture->measurements, Measurement, i).value;
	return NAN;
}

void
capture_measure(Capture *capture, const char *metric, double value)
{
	Measurement measurement = { intern(metric), value };

	if (isfinite(value) && isnan(capture_measurement(capture, metric)))
		g_array_append_val(capture->measurements, measurement);
}

Spool *
capture_records(const Capture *capture, const RecordType *type)
{
	return g_hash_table_lookup(capture->spools, type);
}

void
capture_note_name(Capture *capture, const char *name)
{
	if (!capture->names)
		capture->names = g_hash_table_new(NULL, NULL);
	if (name && g_hash_table_add(capture->names, (char *)name) &&
	    g_hash_table_size(capture->names) > MAX_NAMES && !capture->error)
		fail(&capture->error, ERROR_INPUT,
		     "more than %d distinct names, which is the limit", MAX_NAMES);
}

Spool *
capture_spool(Capture *capture, const RecordType *type)
{
	Spool *spool = capture_records(capture, type);

	if (!spool) {
		spool = spool_new();
		g_hash_table_insert(capture->spools, (RecordType *)type, spool);
	}
	return spool;
}

void
capture_add(Capture *capture, const RecordType *type, const void *record)
{
	Spool *spool = capture_spool(capture, type);

	for (const Column *column = type->columns; column->name && !capture->error; column++)
		if (column->type == COLUMN_NAME)
			capture_note_name(capture, G_STRUCT_MEMBER(const char *, record,
								   (glong)column->offset));
	if (!capture->error)
		spool_write(spool, record, type->size);
}

void
capture_add_sample(Capture *capture, const Sample *sample)
{
	capture_add(capture, &sample_records, sample);
}

CallWriter *
capture_call_writer(Capture *capture)
{
	if (!capture->calls)
		capture->calls = call_writer_new();
	return capture->calls;
}

static void
add_all(Capture *capture, const RecordType *type, const GArray *records)
{
	for (size_t i = 0; i < records->len; i++)
		capture_add(capture, type, records->data + i * type->size);
}

bool
capture_finish(Capture *capture, GError **error)
{
	if (!capture->error && capture->calls)
		call_writer_finish(capture->calls, capture, true, &capture->error);
	if (capture->error) {
		g_propagate_error(error, g_steal_pointer(&capture->error));
		return false;
	}
	if (!summarise_frames(capture, error) || !summarise_samples(capture, error))
		return false;
	add_all(capture, &measurement_records, capture->measurements);
	add_all(capture, &diagnostic_records, capture->diagnostics);
	return true;
}

Hash
hash_of_part(Hash of_file, guint number)
{
	g_autofree char *part = g_strdup_printf("%s#%u", of_file.digits, number);

	return number == 0 ? of_file : hash_bytes(part, strlen(part));
}

Hash
hash_from_halves(uint64_t high, uint64_t low)
{
	Hash hash;

	g_snprintf(hash.digits, sizeof(hash.digits), "%016" PRIx64 "%016" PRIx64, high, low);
	return hash;
}

Hash
hash_bytes(const void *data, size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(data, size);

	return hash_from_halves(hash.high64, hash.low64);
}
