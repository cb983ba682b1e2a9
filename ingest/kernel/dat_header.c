/*
 * Everything in a trace.dat but its pages: the event formats, the options, and where the rest is.
 */
#include "dat.h"

#define MAGIC_SIZE 10
#define MIN_PAGE_SIZE 256
#define MAX_PAGE_SIZE (1024 * 1024)
#define MAX_SECTIONS 4096

/* The ids of options. In version 7 a section has the id of the option that points to it. */
enum {
	ID_OPTIONS = 0,
	ID_DATE = 1,
	ID_CPU_STATISTICS = 2,
	ID_BUFFER = 3,
	ID_CLOCK = 4,
	ID_UNAME = 5,
	ID_OFFSET = 7,
	ID_TIME_SHIFT = 12,
	ID_TICKS_TO_NS = 14,
	ID_PAGE_HEADER = 16,
	ID_EVENT_FORMATS = 18,
	ID_TASKS = 21,
};

typedef struct {
	DatFile *file;
	uint64_t cpu_count; /* in version 6 */
	bool has_clock;	    /* in version 6: a buffer's list of CPUs is followed by the clocks */
	GArray *buffers;    /* in version 6: where the instances are */
	GArray *visited;    /* in version 7: the offsets of the sections that were read */
	bool lost_track;    /* in version 7: an offset led nowhere */
} Header;

typedef struct {
	uint64_t offset, id;
	bool compressed, whole;
	Extent content;
} DatSection;

static Extent
take_sized(Extent *extent, size_t size_of_size)
{
	return extent_take(extent, extent_number(extent, size_of_size));
}

static char *
take_text(Extent *extent, size_t size_of_size)
{
	Extent text = take_sized(extent, size_of_size);

	return extent_text(&text);
}

/* Kernels describe a page in various words. All that matters is the long after its time. */
static void
read_page_header(DatFile *file, Extent *extent)
{
	extent_skip_name(extent);

	g_autofree char *text = take_text(extent, 8);

	if (strstr(text, " commit;\toffset:8;\tsize:8;"))
		file->long_size = 8;
	else if (strstr(text, " commit;\toffset:8;\tsize:4;"))
		file->long_size = 4;
	extent_skip_name(extent);
	take_sized(extent, 8);
}

static void
read_formats(DatFile *file, Extent *extent)
{
	for (uint64_t left = extent_number(extent, 4); left && !extent->overrun; left--) {
		g_autofree char *text = take_text(extent, 8);

		if (!event_formats_add(file->formats, text))
			dat_damaged(file, "an event's format", extent->memory ? 0 : extent->at);
	}
}

static void
read_systems(DatFile *file, Extent *extent)
{
	for (uint64_t left = extent_number(extent, 4); left && !extent->overrun; left--) {
		extent_skip_name(extent);
		read_formats(file, extent);
	}
}

static void
read_tasks(DatFile *file, Extent *extent)
{
	g_autofree char *text = take_text(extent, 8);
	char *rest = text, *name;

	for (char *line; (line = strsep(&rest, "\n"));) {
		guint64 pid = g_ascii_strtoull(line, &name, 10);

		if (*name == ' ' && !same_text(name, " <...>"))
			g_hash_table_insert(file->tasks, GSIZE_TO_POINTER(pid), g_strdup(name + 1));
	}
}

static void
note_clock(DatFile *file, const char *clock)
{
	static const char *const in_ticks[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };

	for (size_t i = 0; i < G_N_ELEMENTS(in_ticks); i++)
		if (same_text(clock, in_ticks[i]))
			file->tick_clock = in_ticks[i];
}

static void
add_cpu(DatFile *file, uint64_t cpu, uint64_t offset, uint64_t size, CpuData layout)
{
	Extent rest = extent_of_file(file, offset);
	Extent data = extent_take(&rest, size);
	bool sound = cpu < MAX_CPUS && file->cpus->len < MAX_CPUS &&
		     layout.page_size >= MIN_PAGE_SIZE && layout.page_size <= MAX_PAGE_SIZE;

	if (!size)
		return;
	if (rest.overrun || !sound)
		dat_damaged(file, "the events", data.end);
	layout.cpu = (unsigned)cpu;
	layout.offset = data.at;
	layout.end = data.end;
	if (sound)
		g_array_append_val(file->cpus, layout);
}

static void
read_statistics(const DatFile *file, const char *text)
{
	static const char *const losses[] = { "\noverrun: ", "\ndropped events: " };

	for (size_t i = 0; i < G_N_ELEMENTS(losses); i++) {
		const char *line = strstr(text, losses[i]);

		if (line)
			trace_declare_loss(file->trace,
					   g_ascii_strtoll(line + strlen(losses[i]), NULL, 10));
	}
}

/* The options that both versions have. */
static void
read_plain_option(DatFile *file, uint64_t id, Extent *option)
{
	if (id == ID_TIME_SHIFT) {
		if (!dat_clock_read_shift(&file->clock, option))
			dat_damaged(file, "the corrections to a guest's clock",
				    option->memory ? 0 : option->at);
		return;
	}
	if (id == ID_TICKS_TO_NS) {
		file->clock.tick_multiplier = (uint32_t)extent_number(option, 4);
		file->clock.tick_shift = (uint32_t)extent_number(option, 4);
		return;
	}

	g_autofree char *text = extent_text(option);

	if (id == ID_CPU_STATISTICS)
		read_statistics(file, text);
	if (id == ID_DATE || id == ID_OFFSET)
		file->clock.offset_ns +=
			(uint64_t)g_ascii_strtoll(text, NULL, 0) * (id == ID_DATE ? 1000 : 1);
	if (id == ID_UNAME) {
		g_auto(GStrv) words = g_strsplit(text, " ", 4);

		if (g_strv_length(words) == 4)
			tags_set(&trace_capture(file->trace)->tags, "kernel", words[2]);
	}
}

static bool
take_label(Extent *extent, const char *label)
{
	Extent ahead = *extent;
	g_autofree char *name = extent_name(&ahead);

	if (!same_text(name, label))
		return false;
	*extent = ahead;
	return true;
}

static void
read_buffer_6(const Header *header, Extent *extent)
{
	DatFile *file = header->file;

	if (!take_label(extent, "flyrecord")) {
		dat_damaged(file, "the list of CPUs", extent->at);
		return;
	}
	for (uint64_t cpu = 0; cpu < header->cpu_count && !extent->overrun; cpu++) {
		uint64_t offset = extent_number(extent, 8);

		add_cpu(file, cpu, offset, extent_number(extent, 8),
			(CpuData){ .page_size = file->page_size });
	}
	if (extent->overrun)
		dat_damaged(file, "the list of CPUs", extent->at);
	if (!header->has_clock)
		return;

	Extent clocks = take_sized(extent, 8);
	g_autofree char *names = extent_name(&clocks);
	const char *chosen = strchr(names, '[');
	g_autofree char *clock = chosen ? g_strndup(chosen + 1, strcspn(chosen + 1, "]")) : NULL;

	if (clock)
		note_clock(file, clock);
}

static void
read_version_6(Header *header, Extent *extent)
{
	DatFile *file = header->file;
	uint64_t id;

	read_page_header(file, extent);
	read_formats(file, extent);
	read_systems(file, extent);
	take_sized(extent, 4); /* symbols */
	take_sized(extent, 4); /* trace_printk's formats */
	read_tasks(file, extent);
	header->cpu_count = extent_number(extent, 4);
	header->cpu_count = MIN(header->cpu_count, MAX_CPUS);
	for (bool options = take_label(extent, "options  ");
	     options && (id = extent_number(extent, 2));) {
		Extent option = take_sized(extent, 4);

		header->has_clock |= id == ID_CLOCK;
		if (id == ID_BUFFER && header->buffers->len < MAX_SECTIONS)
			integers_add(header->buffers, (int64_t)extent_number(&option, 8));
		else
			read_plain_option(file, id, &option);
	}
	read_buffer_6(header, extent);
	for (guint i = 0; i < header->buffers->len; i++) {
		Extent instance = extent_of_file(file, (uint64_t)integer_at(header->buffers, i));

		read_buffer_6(header, &instance);
	}
}

static DatSection
section_at(const DatFile *file, uint64_t offset)
{
	Extent extent = extent_of_file(file, offset);
	DatSection section = { .offset = offset, .id = extent_number(&extent, 2) };

	section.compressed = extent_number(&extent, 2) & 1;
	extent_number(&extent, 4); /* its description */
	section.content = take_sized(&extent, 8);
	section.whole = !extent.overrun;
	return section;
}

/* Returns false if it has been here before, so that no file can lead it in circles. */
static bool
visit(Header *header, uint64_t offset)
{
	for (guint i = 0; i < header->visited->len; i++)
		if ((uint64_t)integer_at(header->visited, i) == offset)
			return false;
	if (header->visited->len == MAX_SECTIONS)
		return false;
	integers_add(header->visited, (int64_t)offset);
	return true;
}

static void
lose_track(Header *header, uint64_t offset)
{
	header->lost_track = true;
	dat_damaged(header->file, "a section", MIN(offset, header->file->size));
}

/* A section's content, which @plain holds if it was compressed. */
static bool
open_section(Header *header, DatSection *section, GByteArray *plain)
{
	if (!section->whole ||
	    (section->compressed && !extent_decompress(&section->content, plain, MAX_DAT_MEMORY))) {
		lose_track(header, section->offset);
		return false;
	}
	if (section->compressed)
		section->content = (Extent){ header->file, plain->data, 0, plain->len };
	return true;
}

static bool
describes_events(uint64_t id)
{
	return id == ID_PAGE_HEADER || id == ID_EVENT_FORMATS || id == ID_TASKS;
}

static void
read_described_section(Header *header, DatSection section)
{
	g_autoptr(GByteArray) plain = g_byte_array_new();

	if (!describes_events(section.id) || !visit(header, section.offset) ||
	    !open_section(header, &section, plain))
		return;
	if (section.id == ID_PAGE_HEADER)
		read_page_header(header->file, &section.content);
	else if (section.id == ID_EVENT_FORMATS)
		read_systems(header->file, &section.content);
	else
		read_tasks(header->file, &section.content);
	if (section.content.overrun)
		dat_damaged(header->file, "a section", section.offset);
}

static void
read_buffer_7(Header *header, Extent *option)
{
	DatFile *file = header->file;
	DatSection section = section_at(file, extent_number(option, 8));

	if (section.id != ID_BUFFER || !visit(header, section.offset)) {
		lose_track(header, section.offset);
		return;
	}
	extent_skip_name(option);

	g_autofree char *clock = extent_name(option);
	CpuData layout = { .page_size = (uint32_t)extent_number(option, 4),
			   .compressed = section.compressed };

	for (uint64_t left = extent_number(option, 4); left && !option->overrun; left--) {
		uint64_t cpu = extent_number(option, 4), offset = extent_number(option, 8);
		uint64_t size = extent_number(option, 8);

		/* trace-cmd 3.1 leaves the count of chunks out of the size. */
		add_cpu(file, cpu, offset,
			size && layout.compressed ? size + CHUNK_COUNT_SIZE : size, layout);
		note_clock(file, clock);
	}
	if (option->overrun)
		dat_damaged(file, "the list of CPUs", section.offset);
}

/* Returns where the next options are, or 0. */
static uint64_t
read_options_7(Header *header, DatSection section)
{
	g_autoptr(GByteArray) plain = g_byte_array_new();

	if (section.id != ID_OPTIONS || !visit(header, section.offset) ||
	    !open_section(header, &section, plain)) {
		lose_track(header, section.offset);
		return 0;
	}
	for (;;) {
		uint64_t id = extent_number(&section.content, 2);
		Extent option = take_sized(&section.content, 4);

		if (section.content.overrun) {
			lose_track(header, section.offset);
			return 0;
		}
		if (id == ID_OPTIONS)
			return extent_number(&option, 8);
		if (id == ID_BUFFER) {
			read_buffer_7(header, &option);
		} else if (describes_events(id)) {
			DatSection target = section_at(header->file, extent_number(&option, 8));

			if (target.id == id)
				read_described_section(header, target);
			else
				lose_track(header, target.offset);
		} else {
			read_plain_option(header->file, id, &option);
		}
	}
}

/* Where the data of the CPU that starts here ends: after its chunks, or when time starts over. */
static uint64_t
end_of_cpu(Extent data, bool compressed)
{
	uint64_t previous_time = 0;

	if (compressed) {
		for (uint64_t left = extent_number(&data, CHUNK_COUNT_SIZE); left && !data.overrun;
		     left--)
			extent_take(&data, extent_number(&data, 4) + 4);
		return data.at;
	}
	while (data.at < data.end) {
		Extent page = extent_take(&data, data.file->page_size);
		uint64_t start = page.at, time = extent_number(&page, 8);

		if (time < previous_time)
			return start;
		previous_time = time;
	}
	return data.end;
}

/* The list of a buffer's CPUs follows its data, and so is the first thing that a cut file loses. */
static void
salvage_buffer(DatFile *file, DatSection section)
{
	Extent data = section.content;

	for (uint64_t cpu = 0; cpu < MAX_CPUS; cpu++) {
		extent_take(&data, (file->page_size - data.at % file->page_size) % file->page_size);
		if (data.at == data.end)
			return;

		uint64_t size = end_of_cpu(data, section.compressed) - data.at;

		add_cpu(file, cpu, extent_take(&data, size).at, size,
			(CpuData){ .page_size = file->page_size,
				   .compressed = section.compressed });
	}
}

/* trace-cmd writes one section after another, so they can be found without their offsets. */
static void
salvage_sections(Header *header, uint64_t offset)
{
	for (int i = 0; i < MAX_SECTIONS && offset < header->file->size; i++) {
		DatSection section = section_at(header->file, offset);

		if (section.id == ID_BUFFER && visit(header, offset))
			salvage_buffer(header->file, section);
		read_described_section(header, section);
		offset = section.content.end;
	}
}

static bool
read_version_7(Header *header, Extent *extent, GError **error)
{
	DatFile *file = header->file;
	g_autofree char *compression = extent_name(extent);
	uint64_t after_options = 0;

	extent_skip_name(extent); /* its version */
	if (same_text(compression, "zstd"))
		file->zstd = ZSTD_createDCtx();
	else if (same_text(compression, "zlib"))
		file->zlib = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB));
	else if (!same_text(compression, "none") && !extent->overrun)
		return fail(error, ERROR_INPUT,
			    "it is compressed with '%s'; rewrite it with trace-cmd convert "
			    "--compression zstd",
			    compression);
	for (uint64_t offset = extent_number(extent, 8); offset;) {
		DatSection options = section_at(file, offset);

		after_options = options.content.end;
		offset = read_options_7(header, options);
	}
	/* The sections' descriptions come last. */
	if (!after_options ||
	    (after_options < file->size && !section_at(file, after_options).whole))
		lose_track(header, file->size);
	if (header->lost_track)
		salvage_sections(header, extent->at);
	return true;
}

/* Regions that overlap could make a small file take very long. */
static bool
cpus_fit(const DatFile *file)
{
	uint64_t total = 0;

	for (guint i = 0; i < file->cpus->len; i++)
		total += g_array_index(file->cpus, CpuData, i).end -
			 g_array_index(file->cpus, CpuData, i).offset;
	return total <= file->size;
}

bool
dat_read_header(DatFile *file, GError **error)
{
	g_autoptr(GArray) buffers = integers_new();
	g_autoptr(GArray) visited = integers_new();
	Header header = { file, .buffers = buffers, .visited = visited };
	Extent extent = extent_of_file(file, MAGIC_SIZE);
	g_autofree char *version = extent_name(&extent);

	file->big_endian = extent_number(&extent, 1);
	extent_number(&extent, 1); /* the size of a long in trace-cmd, not in the kernel */
	file->page_size = (uint32_t)extent_number(&extent, 4);
	file->formats = event_formats_new(file->big_endian);
	if (file->page_size < MIN_PAGE_SIZE || file->page_size > MAX_PAGE_SIZE)
		return fail(error, ERROR_INPUT, "the file is cut or damaged in its header");
	if (same_text(version, "6"))
		read_version_6(&header, &extent);
	else if (!same_text(version, "7"))
		return fail(error, ERROR_INPUT,
			    "it is a trace.dat of version '%s', and only 6 and 7 are known",
			    version);
	else if (!read_version_7(&header, &extent, error))
		return false;
	if (!file->long_size || !cpus_fit(file))
		return fail(error, ERROR_INPUT, "the file is cut or damaged in its header");
	if (file->tick_clock && !file->clock.tick_multiplier)
		return fail(error, ERROR_INPUT,
			    "its clock '%s' does not count nanoseconds; record with -C mono",
			    file->tick_clock);
	return true;
}
