/* A capture while it is being read. */
#include "summary.h"

#include <xxhash.h>

/* A list, since a capture has few types and there may be millions of captures. */
struct Records {
	const RecordType *type;
	Spool *spool;
	Records *next;
};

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
	return capture;
}

void
capture_free(Capture *capture)
{
	if (!capture)
		return;
	call_writer_free(capture->calls);
	work_writer_free(capture->work);
	g_clear_pointer(&capture->tags, g_array_unref);
	g_clear_pointer(&capture->beginnings, g_array_unref);
	g_clear_pointer(&capture->names, g_hash_table_unref);
	g_array_unref(capture->measurements);
	g_array_unref(capture->diagnostics);
	while (capture->records)
		capture_drop_records(capture, capture->records->type);
	g_clear_error(&capture->error);
	texts_release(&capture->texts);
	g_free(capture);
}

GPtrArray *
captures_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)capture_free);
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

static double
value_of(const Capture *capture, const char *interned_metric)
{
	for (size_t i = 0; i < capture->measurements->len; i++)
		if (g_array_index(capture->measurements, Measurement, i).metric == interned_metric)
			return g_array_index(capture->measurements, Measurement, i).value;
	return NAN;
}

double
capture_measurement(const Capture *capture, const char *metric)
{
	return value_of(capture, intern(metric));
}

void
capture_measure(Capture *capture, const char *metric, double value)
{
	Measurement measurement = { intern(metric), value };

	if (isfinite(value) && isnan(value_of(capture, measurement.metric)))
		g_array_append_val(capture->measurements, measurement);
}

Spool *
capture_records(const Capture *capture, const RecordType *type)
{
	for (const Records *records = capture->records; records; records = records->next)
		if (records->type == type)
			return records->spool;
	return NULL;
}

void
capture_drop_records(Capture *capture, const RecordType *type)
{
	Records **link = &capture->records;

	while (*link && (*link)->type != type)
		link = &(*link)->next;

	g_autofree Records *dropped = *link;

	if (dropped) {
		*link = dropped->next;
		spool_free(dropped->spool);
	}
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

	if (spool)
		return spool;
	capture->records =
		g_memdup2(&(Records){ type, spool_new(), capture->records }, sizeof(Records));
	return capture->records->spool;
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
	if (!capture->error && capture->work)
		work_writer_finish(capture, &capture->error);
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
	static const char hexadecimal[] = "0123456789abcdef";
	Hash hash = { 0 };

	for (int i = 15; i >= 0; i--, high >>= 4, low >>= 4) {
		hash.digits[i] = hexadecimal[high & 15];
		hash.digits[16 + i] = hexadecimal[low & 15];
	}
	return hash;
}

Hash
hash_bytes(const void *data, size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(data, size);

	return hash_from_halves(hash.high64, hash.low64);
}
