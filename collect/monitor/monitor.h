/* Turns the readings of device/monitor.sh into samples. */
#pragma once

#include "framehouse/run.h"

typedef enum {
	SENSOR_LEVEL,	/* times the second value, if there is one */
	SENSOR_COUNTER, /* its rate is wanted; it wraps at the second value */
} SensorType;

typedef struct {
	const char *name;
	const char *metric; /* NULL if it gives no samples */
	SensorType type;
	double scale;
} SensorKind;

typedef struct {
	const SensorKind *kind;
	const char *source; /* interned; a GPU's card, or "" for the device as a whole */
	double value, second;
} SensorValue;

/* The first columns of the "cpu" line of /proc/stat. */
enum {
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_IDLE,
	CPU_IOWAIT,
	CPU_IRQ,
	CPU_SOFTIRQ,
	CPU_STEAL,
	CPU_COLUMNS,
};

/* What DRM's fdinfo says of one engine. A driver counts either time, or cycles out of a total. */
typedef struct {
	const char *name;			   /* interned */
	double busy_ns, busy_cycles, total_cycles; /* since the client began; NAN if not given */
	double capacity;			   /* how many engines go by this name */
} ClientEngine;

typedef struct {
	const char *region, *kind; /* interned, such as "vram0" and "resident" */
	double bytes;
} ClientMemory;

/* An open DRM file of the workload's. Its texts are interned. */
typedef struct {
	const char *driver;
	const char *slot; /* on the PCI bus, or NULL */
	int64_t id;
	GArray *engines, *memory;
} Client;

typedef struct {
	int64_t time_ns;
	double ticks[CPU_COLUMNS]; /* all 0 if they were not read */
	GArray *values;
	GArray *clients; /* each one once */
} Snapshot;

typedef struct {
	const char *card; /* interned */
	const char *slot; /* on the PCI bus; interned, or NULL */
	bool is_primary;  /* the machine started on it, and as a rule it drives the display */
	bool is_i915, has_hwmon;
} Gpu;

typedef struct {
	GArray *snapshots; /* from before the workload starts until after it has ended */
	GArray *gpus;
} Readings;

/* readings.c */
Readings readings_parse(const char *text);
void readings_release(Readings *readings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Readings, readings_release)

/* NULL if that sensor was not read. */
const SensorValue *snapshot_value(const Snapshot *snapshot, const char *kind, const char *source);

/* In the metric's unit. A rate is NAN if a reading is missing, or the counter was reset. */
double sensor_level(const SensorValue *reading);
double sensor_rate(const Snapshot *from, const Snapshot *to, const char *kind, const char *source);

/* fdinfo.c */
GArray *clients_new(void);
void begin_client(Snapshot *snapshot);
void read_fdinfo(Client *client, char **words);
/* Once all are read: leaves each client once in a snapshot, with counters that never fall. */
void settle_clients(GArray *snapshots);

/* That engine of that @client, as another @snapshot has it; NULL if it does not. */
const ClientEngine *snapshot_engine(const Snapshot *snapshot, const Client *client,
				    const char *engine);

/* gpus.c */

/* The card of a client's GPU, or else its slot or driver; "" if no GPU was found. Interned. */
const char *card_of_client(const Readings *readings, const Client *client);

/* The card of the GPU that did the work, which speaks for the device; NULL if that is unclear. */
const char *working_gpu(const Readings *readings);

/*
 * Takes intel_gpu_top's capture, and gives it back or, if it watched another GPU than the working
 * one, a copy whose samples have that GPU's card as their source.
 */
Capture *attribute_gpu_top(Capture *gpu_top, const Readings *readings, GError **error);

/* samples.c */

/* The time between two readings. */
typedef struct {
	Capture *capture;
	const Readings *readings;
	const Capture *better;
	const char *working_gpu;
	int64_t start_ns, duration_ns;
} Period;

/* @part is an engine of the card's, or "". */
void add_sample_of_part(const Period *interval, const char *metric, const char *card,
			const char *part, double value);

/*
 * A finished capture without name or hash, whose clock starts at the first reading; NULL if the
 * readings give no sample. It leaves out what @better, which may be NULL, has measured.
 */
Capture *monitor_capture(const Readings *readings, const Capture *better);

/* client_samples.c */
void add_engine_loads(const Period *interval, const Snapshot *from, const Snapshot *to);
void add_memory(const Period *interval, const Snapshot *snapshot);
