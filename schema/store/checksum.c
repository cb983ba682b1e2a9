/*
 * A checksum is the sum, modulo 2^63, of a hash of each row. A row's hash is XXH3 of each value in
 * turn, seeded with the hash so far and the value's place. A NULL adds nothing, so a migration can
 * append a column.
 */
#include "engine.h"

#include <inttypes.h>

/* Nearly every value has eight bytes, which take less time to hash than a call does. */
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t
hash_value(const Value *value, uint64_t seed)
{
	if (value->type == VALUE_TEXT)
		return XXH3_64bits_withSeed(value->text, strlen(value->text), seed);
	if (value->type == VALUE_BYTES)
		return XXH3_64bits_withSeed(value->bytes.data, value->bytes.size, seed);

	/* A real shares its bits with the integer in the union. SQLite drops the sign of a zero. */
	bool zero = value->type == VALUE_REAL && value->real == 0;
	uint64_t bits = GUINT64_TO_LE(zero ? 0 : (uint64_t)value->integer);

	return XXH3_64bits_withSeed(&bits, sizeof(bits), seed);
}

void
checksum_add(Checksum *checksum, const Value *row, size_t columns)
{
	uint64_t hash = 0;

	for (size_t i = 2; i < columns; i++)
		if (!row[i].null)
			hash = hash_value(&row[i], hash + i);
	checksum->sum = (int64_t)(((uint64_t)checksum->sum + hash) & INT64_MAX);
	checksum->rows++;
}

bool
checksum_check(const Checksum *written, const Checksum *found, GError **error)
{
	if (found->rows != written->rows)
		return fail(error, ERROR_STORE,
			    "the %s of run %" PRId64 " are damaged: %" PRId64
			    " row%s found, %" PRId64 " written",
			    found->relation, found->run, found->rows, plural(found->rows),
			    written->rows);
	return found->sum == written->sum ||
	       fail(error, ERROR_STORE, "the %s of run %" PRId64 " are damaged: wrong checksum",
		    found->relation, found->run);
}

bool
has_checksum(const RecordType *type)
{
	return type != &measurement_records;
}
