/*
 * A packed block, with all numbers little-endian:
 *
 *	u64	XXH3-64 of all that follows
 *	u16	rows
 *	u8	the version of this layout
 *	u8	how many fields follow
 *	u32	the size of the function names, each ending with a NUL; then a plane of them
 *	for each field, in the order of CallField:
 *		u32	how many rows have a value
 *		u8	how many bytes the widest residual needs
 *		plane	a byte a row, 1 where it has a value; left out if all or none do
 *		planes	the first byte of every residual, then the second ...
 *
 * A plane is a u32 size and a zstd frame. A residual is the zigzag form of a value less its
 * prediction. Planes keep the noisy low bytes from spoiling the regular high ones, and unlike
 * varints they are written and read without a branch.
 *
 * New fields go at the end of CallField, and need no new version: a field that a block lacks is
 * ABSENT. Version 0 has the same layout, with 0 in place of its number of fields.
 */
#include "framehouse/call.h"

#include <xxhash.h>
#include <zstd.h>

#define CHECKSUM_SIZE 8
#define ZSTD_LEVEL 1
#define VERSION 1
#define FIELDS_IN_VERSION_0 13

G_STATIC_ASSERT(CALL_BLOCK_ROWS <= UINT16_MAX);

/* These change little from call to call, so each value is predicted to equal the one before. */
static const CallFields gradual_fields = CALL_BIT(CALL_FRAME) | CALL_BIT(CALL_NO) |
					 CALL_BIT(CALL_CPU_START) | CALL_BIT(CALL_GPU_START) |
					 CALL_BIT(CALL_VSIZE_START) | CALL_BIT(CALL_RSS_START);

/* Arithmetic is unsigned and wraps, so that any value survives. */
static inline uint64_t
zigzag(uint64_t value)
{
	return (value << 1) ^ (0 - (value >> 63));
}

static inline uint64_t
unzigzag(uint64_t value)
{
	return (value >> 1) ^ (0 - (value & 1));
}

/* The next call is predicted to start when this one ends. */
static inline uint64_t
predict_next(const CallBlock *block, CallField field, size_t row)
{
	int64_t duration = field == CALL_CPU_START ? block->column[CALL_CPU][row] : ABSENT;

	if (!(gradual_fields & CALL_BIT(field)))
		return 0;
	return (uint64_t)block->column[field][row] + (uint64_t)(duration == ABSENT ? 0 : duration);
}

struct CallPacker {
	ZSTD_CCtx *zstd;
	GByteArray *packed;
	uint64_t residuals[CALL_BLOCK_ROWS];
	uint8_t plane[CALL_BLOCK_ROWS];
};

CallPacker *
call_packer_new(void)
{
	CallPacker *packer = g_new(CallPacker, 1);

	packer->zstd = ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	/* Short matches in a noisy plane are chance: they take time, and save nothing. */
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_minMatch, 7);
	packer->packed = g_byte_array_new();
	return packer;
}

void
call_packer_free(CallPacker *packer)
{
	if (!packer)
		return;
	ZSTD_freeCCtx(packer->zstd);
	g_byte_array_unref(packer->packed);
	g_free(packer);
}

static void
store_number(uint8_t *at, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		at[i] = (uint8_t)(number >> (8 * i));
}

static void
put_number(GByteArray *packed, uint64_t number, guint size)
{
	g_byte_array_set_size(packed, packed->len + size);
	store_number(packed->data + packed->len - size, number, size);
}

static void
put_plane(CallPacker *packer, const void *plane, size_t size)
{
	GByteArray *packed = packer->packed;
	size_t start = packed->len + 4, room = ZSTD_compressBound(size);

	g_byte_array_set_size(packed, (guint)(start + room));

	size_t used = ZSTD_compress2(packer->zstd, packed->data + start, room, plane, size);

	g_assert(!ZSTD_isError(used));
	store_number(packed->data + start - 4, used, 4);
	g_byte_array_set_size(packed, (guint)(start + used));
}

static void
put_functions(CallPacker *packer, const CallBlock *block)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < block->function_count; i++)
		g_string_append_len(names, block->functions[i],
				    (gssize)strlen(block->functions[i]) + 1);
	put_number(packer->packed, names->len, 4);
	put_plane(packer, names->str, names->len);
}

/* The loops below are built a second time with wider vectors, for the processors that have them. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

VECTORISED static uint64_t
bits_in_any(const uint64_t *values, size_t count)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < count; i++)
		bits |= values[i];
	return bits;
}

/* Returns how many rows have a value. */
VECTORISED static size_t
mark_values(const int64_t *restrict values, size_t rows, uint8_t *restrict has_value)
{
	size_t count = 0;

	for (size_t row = 0; row < rows; row++) {
		has_value[row] = values[row] != ABSENT;
		count += values[row] != ABSENT;
	}
	return count;
}

VECTORISED static void
residuals_of_all_rows(const CallBlock *block, CallField field, uint64_t *restrict residuals)
{
	const int64_t *values = block->column[field];
	const size_t rows = block->rows;

	residuals[0] = zigzag((uint64_t)values[0]);
	for (size_t row = 1; row < rows; row++)
		residuals[row] =
			zigzag((uint64_t)values[row] - predict_next(block, field, row - 1));
}

static void
residuals_of_some_rows(const CallBlock *block, CallField field, uint64_t *restrict residuals)
{
	const int64_t *values = block->column[field];
	const size_t rows = block->rows;
	uint64_t prediction = 0;

	for (size_t row = 0; row < rows; row++) {
		if (values[row] == ABSENT)
			continue;
		*residuals++ = zigzag((uint64_t)values[row] - prediction);
		prediction = predict_next(block, field, row);
	}
}

VECTORISED static void
cut_plane(const uint64_t *restrict residuals, size_t count, unsigned shift, uint8_t *restrict plane)
{
	for (size_t i = 0; i < count; i++)
		plane[i] = (uint8_t)(residuals[i] >> shift);
}

static void
put_field(CallPacker *packer, const CallBlock *block, CallField field)
{
	const size_t rows = block->rows;
	size_t present = 0;

	if (field < block->filled_fields)
		present = mark_values(block->column[field], rows, packer->plane);
	if (present == rows)
		residuals_of_all_rows(block, field, packer->residuals);
	else if (present > 0)
		residuals_of_some_rows(block, field, packer->residuals);

	uint64_t bits = bits_in_any(packer->residuals, present);
	unsigned width = bits ? (unsigned)(71 - __builtin_clzll(bits)) / 8 : 0;

	put_number(packer->packed, present, 4);
	put_number(packer->packed, width, 1);
	if (present > 0 && present < rows)
		put_plane(packer, packer->plane, rows);
	for (unsigned shift = 0; shift < 8 * width; shift += 8) {
		cut_plane(packer->residuals, present, shift, packer->plane);
		put_plane(packer, packer->plane, present);
	}
}

/* ABSENT is the sign bit alone, and any other value but zero has one of the rest. */
static bool
has_nonzero_value(const CallBlock *block, CallField field)
{
	return field < block->filled_fields &&
	       (bits_in_any((const uint64_t *)block->column[field], block->rows) & INT64_MAX);
}

const GByteArray *
call_packer_pack(CallPacker *packer, const CallBlock *block, CallFields *nonzero)
{
	GByteArray *packed = packer->packed;

	g_byte_array_set_size(packed, CHECKSUM_SIZE);
	put_number(packed, block->rows, 2);
	put_number(packed, VERSION, 1);
	put_number(packed, CALL_FIELDS, 1);
	put_functions(packer, block);
	for (CallField field = 0; field < CALL_FIELDS; field++) {
		put_field(packer, block, field);
		if (!(*nonzero & CALL_BIT(field)) && has_nonzero_value(block, field))
			*nonzero |= CALL_BIT(field);
	}
	store_number(packed->data,
		     XXH3_64bits(packed->data + CHECKSUM_SIZE, packed->len - CHECKSUM_SIZE),
		     CHECKSUM_SIZE);
	return packed;
}

typedef struct {
	const uint8_t *at;
	size_t left;
} Bytes;

struct CallUnpacker {
	ZSTD_DCtx *zstd;
	char *names;
	GPtrArray *functions;
	uint64_t residuals[CALL_BLOCK_ROWS];
	uint8_t plane[CALL_BLOCK_ROWS];
	uint8_t has_value[CALL_BLOCK_ROWS];
	CallBlock block;
};

CallUnpacker *
call_unpacker_new(void)
{
	CallUnpacker *unpacker = g_new(CallUnpacker, 1);

	unpacker->zstd = ZSTD_createDCtx();
	unpacker->names = NULL;
	unpacker->functions = g_ptr_array_new();
	return unpacker;
}

void
call_unpacker_free(CallUnpacker *unpacker)
{
	if (!unpacker)
		return;
	ZSTD_freeDCtx(unpacker->zstd);
	g_free(unpacker->names);
	g_ptr_array_unref(unpacker->functions);
	g_free(unpacker);
}

static bool
take_number(Bytes *bytes, size_t size, uint64_t most, uint64_t *number)
{
	if (bytes->left < size)
		return false;
	*number = 0;
	for (size_t i = 0; i < size; i++)
		*number |= (uint64_t)bytes->at[i] << (8 * i);
	*bytes = (Bytes){ bytes->at + size, bytes->left - size };
	return *number <= most;
}

/* With no @plane, only steps over it. */
static bool
take_plane(CallUnpacker *unpacker, Bytes *bytes, void *plane, size_t size)
{
	uint64_t used;

	if (!take_number(bytes, 4, UINT32_MAX, &used) || used > bytes->left)
		return false;
	if (plane && ZSTD_decompressDCtx(unpacker->zstd, plane, size, bytes->at, used) != size)
		return false;
	*bytes = (Bytes){ bytes->at + used, bytes->left - used };
	return true;
}

static bool
take_functions(CallUnpacker *unpacker, Bytes *bytes)
{
	uint64_t size;

	if (!take_number(bytes, 4, (uint64_t)MAX_FUNCTIONS * (MAX_FUNCTION_NAME + 1), &size))
		return false;
	unpacker->names = g_realloc(unpacker->names, size + 1);
	unpacker->names[size] = '\0';
	if (!take_plane(unpacker, bytes, unpacker->names, size))
		return false;
	g_ptr_array_set_size(unpacker->functions, 0);
	for (char *name = unpacker->names; name < unpacker->names + size; name += strlen(name) + 1)
		g_ptr_array_add(unpacker->functions, name);
	unpacker->block.functions = (const char *const *)unpacker->functions->pdata;
	unpacker->block.function_count = unpacker->functions->len;
	return true;
}

/* Leaves each residual in its row, and ABSENT rows marked; add_predictions() makes the values. */
static bool
take_field(CallUnpacker *unpacker, Bytes *bytes, CallField field, bool wanted)
{
	uint8_t *has_value = unpacker->has_value;
	const size_t rows = unpacker->block.rows;
	uint64_t present, width;

	if (!take_number(bytes, 4, rows, &present) || !take_number(bytes, 1, 8, &width) ||
	    (field < CALL_FIRST_MEASURED && present != rows))
		return false;
	if (present == 0 || present == rows)
		memset(has_value, present > 0, rows);
	else if (!take_plane(unpacker, bytes, wanted ? has_value : NULL, rows))
		return false;
	if (wanted)
		memset(unpacker->residuals, 0, present * sizeof(uint64_t));
	for (unsigned shift = 0; shift < 8 * width; shift += 8) {
		if (!take_plane(unpacker, bytes, wanted ? unpacker->plane : NULL, present))
			return false;
		for (size_t i = 0; wanted && i < present; i++)
			unpacker->residuals[i] |= (uint64_t)unpacker->plane[i] << shift;
	}

	size_t taken = 0;

	for (size_t row = 0; wanted && row < rows; row++) {
		if (has_value[row] && taken == present)
			return false;
		unpacker->block.column[field][row] =
			has_value[row] ? (int64_t)unzigzag(unpacker->residuals[taken++]) : ABSENT;
	}
	return true;
}

static void
add_predictions(CallBlock *block, CallField field, const uint8_t *has_value)
{
	uint64_t prediction = 0;

	for (size_t row = 0; row < block->rows; row++) {
		if (!has_value[row])
			continue;
		block->column[field][row] =
			(int64_t)((uint64_t)block->column[field][row] + prediction);
		prediction = predict_next(block, field, row);
	}
}

static bool
functions_are_known(const CallBlock *block)
{
	for (size_t row = 0; row < block->rows; row++)
		if ((uint64_t)block->column[CALL_FUNCTION][row] >= block->function_count)
			return false;
	return true;
}

/* Reads what comes before the fields, and says how many of those there are. */
static bool
take_header(CallUnpacker *unpacker, Bytes *bytes, uint64_t *fields)
{
	uint64_t checksum, rows, version;

	if (!take_number(bytes, CHECKSUM_SIZE, UINT64_MAX, &checksum) ||
	    checksum != XXH3_64bits(bytes->at, bytes->left))
		return false;
	if (!take_number(bytes, 2, CALL_BLOCK_ROWS, &rows) ||
	    !take_number(bytes, 1, VERSION, &version) || !take_number(bytes, 1, UINT8_MAX, fields))
		return false;
	if (version == 0)
		*fields = FIELDS_IN_VERSION_0;
	unpacker->block.rows = rows;
	unpacker->block.filled_fields = CALL_FIELDS;
	return *fields >= CALL_FIRST_MEASURED && take_functions(unpacker, bytes);
}

const CallBlock *
call_unpacker_unpack(CallUnpacker *unpacker, const uint8_t *packed, size_t size, CallFields wanted,
		     CallFields unmeasured)
{
	CallBlock *block = &unpacker->block;
	Bytes bytes = { packed, size };
	uint64_t fields;

	if (!take_header(unpacker, &bytes, &fields))
		return NULL;
	if (wanted & CALL_BIT(CALL_CPU_START))
		wanted |= CALL_BIT(CALL_CPU);
	for (CallField field = 0; field < CALL_FIELDS; field++) {
		if (field >= fields) {
			unmeasured |= CALL_BIT(field);
			continue;
		}
		if (!take_field(unpacker, &bytes, field, wanted & CALL_BIT(field)))
			return NULL;
		if (wanted & gradual_fields & CALL_BIT(field))
			add_predictions(block, field, unpacker->has_value);
	}
	for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
		for (size_t row = 0; (wanted & unmeasured & CALL_BIT(field)) && row < block->rows;
		     row++)
			block->column[field][row] = ABSENT;
	if ((wanted & CALL_BIT(CALL_FUNCTION)) && !functions_are_known(block))
		return NULL;
	return block;
}
