"""Writes kernel events as a trace.dat of version 6, or as text; and i915-perf's stream."""
import random
import struct
from collections import namedtuple

PAGE = 4096
Event = namedtuple("Event", "ns cpu pid name fields")
TASKS = {0: "<idle>", 7: "Render Thread", 8: "video-dec:1", 9: "kworker/u8:1"}

# Each event's fields, as the kernel declares them, and how it prints them.
I915 = "u32 dev, u64 ctx, u16 class, u16 instance, u32 seqno"
I915_TEXT = "dev={dev}, engine={class}:{instance}, ctx={ctx}, seqno={seqno}"
GEM = "u32 dev, u32 ring, u32 ctx, u32 seqno, u32 global_seqno"
GEM_TEXT = "dev={dev}, ring={ring}, ctx={ctx}, seqno={seqno}, global={global_seqno}"
AMDGPU = ("u64 sched_job_id, str timeline, u32 context, u32 seqno",
          "sched_job={sched_job_id}, timeline={timeline}, context={context}, seqno={seqno}")
OLD_JOB = ("ptr entity, ptr fence, str name, u64 id, u32 job_count",
           "entity={entity}, id={id}, fence={fence}, ring={name}, job count:{job_count}")
NEW_JOB = ("str name, u32 job_count, str dev, u64 fence_context, u64 fence_seqno",
           "dev={dev}, fence={fence_context}:{fence_seqno}, ring={name}, job count:{job_count}")
RING = ("u32 dev, u32 ring, u32 seqno", "dev={dev}, ring={ring}, seqno={seqno}")
KGSL = "u32 id, u32 timestamp"
KGSL_TEXT = "ctx={id} ctx_prio=8 ts={timestamp}"
MSM = "u32 pid, u32 id, u32 ringid"
FORMATS = {
    **{f"i915_request_{stage}": (I915, I915_TEXT)
       for stage in "queue add submit retire wait_begin wait_end".split()},
    "i915_request_in": (I915 + ", u32 port", I915_TEXT + ", port={port}"),
    "i915_request_out": (I915 + ", u32 completed", I915_TEXT + ", completed?={completed}"),
    "i915_gem_request_add": (GEM, GEM_TEXT),
    "i915_gem_request_in": (GEM + ", u32 port", GEM_TEXT + ", port={port}"),
    "i915_gem_request_out": (GEM, GEM_TEXT),
    **{f"i915_gem_request_{stage}": RING for stage in "wait_begin wait_end notify retire".split()},
    "intel_engine_notify": RING,
    "intel_gpu_freq_change": ("u32 freq", "new_freq={freq}"),
    "dma_fence_signaled": ("str driver, str timeline, u32 context, u32 seqno",
                           "driver={driver} timeline={timeline} context={context} seqno={seqno}"),
    "drm_vblank_event": ("u32 crtc, u32 seq", "crtc={crtc}, seq={seq}"),
    "amdgpu_cs_ioctl": AMDGPU,
    "amdgpu_sched_run_job": AMDGPU,
    "drm_sched_job": OLD_JOB,
    "drm_run_job": OLD_JOB,
    "drm_sched_process_job": ("ptr fence", "fence={fence} signaled"),
    "drm_sched_job_queue": NEW_JOB,
    "drm_sched_job_run": NEW_JOB,
    "drm_sched_job_done": ("u64 fence_context, u64 fence_seqno",
                           "fence={fence_context}:{fence_seqno} signaled"),
    "msm_gpu_submit": (MSM, "id={id} pid={pid} ring={ringid}"),
    "msm_gpu_submit_flush": (MSM + ", u32 seqno, u64 ticks",
                             "id={id} pid={pid} ring={ringid}:{seqno} ticks={ticks}"),
    "msm_gpu_submit_retired": (MSM + ", u32 seqno, u64 elapsed, u64 start_ticks",
                               "id={id} pid={pid} ring={ringid}:{seqno} elapsed={elapsed} ns "
                               "start={start_ticks}"),
    "adreno_cmdbatch_queued": (KGSL, KGSL_TEXT + " queued=1 flags=none"),
    "adreno_cmdbatch_submitted": (KGSL + ", u64 ticks, u32 rb_id",
                                  KGSL_TEXT + " ticks={ticks} time=9.5 rb_id={rb_id} r/w=0/0,"),
    "adreno_cmdbatch_retired": (KGSL + ", u64 start, u64 retire, u32 rb_id, u64 active",
                                KGSL_TEXT + " start={start} retire={retire} rb_id={rb_id}, "
                                "retired_on_gmu=5 active={active}"),
    "kgsl_pwrlevel": ("u32 freq, u32 prev_freq", "pwrlevel=1 freq={freq} prev_freq={prev_freq}"),
    "cpu_idle": ("u32 state", "state={state}"),
    **{f"xe_sched_job_{stage}": (
        "str dev, u32 seqno, u32 lrc_seqno, u16 gt_id, u16 guc_id, ptr fence",
        "dev={dev}, fence={fence}, seqno={seqno}, lrc_seqno={lrc_seqno}, gt={gt_id}, "
        "guc_id={guc_id}, flags=0x0, error=0") for stage in "create exec run free".split()},
}
IDS = {name: number for number, name in enumerate(FORMATS, 100)}
FIELDS = {name: [field.split() for field in fields.split(", ")]
          for name, (fields, _) in FORMATS.items()}
# For each type: its declaration, its code for struct, and its conversion for printk.
TYPES = {"u16": ("u16", "H", "%u"), "u32": ("u32", "I", "%u"), "u64": ("u64", "Q", "%llu"),
         "ptr": ("void *", "Q", "%p"), "str": ("__data_loc char[]", "I", "%s")}


def as_text(events):
    """The layout of `trace-cmd report -t`."""
    def line(event):
        values = {name: event.fields.get(name, "x" if kind == "str" else 0)
                  for kind, name in FIELDS[event.name]}
        values.update({name: hex(values[name]) for kind, name in FIELDS[event.name]
                       if kind == "ptr"})
        return (f"{TASKS[event.pid]:>16}-{event.pid:<5} [{event.cpu:03}] "
                f"{event.ns // 10**9:5}.{event.ns % 10**9:09}: {event.name + ':':<21} "
                f"{FORMATS[event.name][1].format(**values)}\n")
    return "".join(map(line, events))


def describe(name):
    def field(declaration, offset, size):
        return f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:0;\n"
    text = (f"name: {name}\nID: {IDS[name]}\nformat:\n" + field("unsigned short common_type", 0, 2)
            + field("unsigned char common_flags", 2, 1)
            + field("unsigned char common_preempt_count", 3, 1) + field("int common_pid", 4, 4)
            + "\n")
    offset, printed = 8, FORMATS[name][1]
    for kind, member in FIELDS[name]:
        size = struct.calcsize(TYPES[kind][1])
        text += field(f"{TYPES[kind][0]} {member}", offset, size)
        offset += size
    kinds = {member: kind for kind, member in FIELDS[name]}
    order = [part.split("}")[0] for part in printed.split("{")[1:]]
    arguments = [f"__get_str({m})" if kinds[m] == "str" else f"REC->{m}" for m in order]
    printed = printed.format(**{member: TYPES[kind][2] for member, kind in kinds.items()})
    return f'{text}\nprint fmt: "{printed}", {", ".join(arguments)}\n'


class Dat:
    def __init__(self, order="<", long_size=8, page=PAGE, overwrite_type="int"):
        self.order, self.long_size, self.page = order, long_size, page
        self.overwrite_type = overwrite_type

    def pack(self, codes, *values):
        return struct.pack(self.order + codes, *values)

    def record(self, event):
        codes = "HHi" + "".join(TYPES[kind][1] for kind, _ in FIELDS[event.name])
        size, values, strings = struct.calcsize("<" + codes), [], b""
        for kind, name in FIELDS[event.name]:
            if kind == "str":
                string = event.fields.get(name, "x").encode() + b"\0"
                values.append(len(string) << 16 | size + len(strings))
                strings += string
            else:
                values.append(event.fields.get(name, 0))
        record = self.pack(codes, IDS[event.name], 0, event.pid, *values) + strings
        return record + bytes(-len(record) % 4)

    def entry_header(self, kind, delta):
        return self.pack("I", delta << 5 | kind if self.order == "<" else kind << 27 | delta)

    def pages(self, events):
        """One CPU's events as pairs of a page's time and the rest of it."""
        pages, room, previous = [], self.page - 8 - self.long_size, 0
        for event in events:
            record = self.record(event)
            if not pages or len(pages[-1][1]) + len(record) + 12 > room:
                pages.append((event.ns, bytearray()))
                previous = event.ns
            data, delta, previous = pages[-1][1], event.ns - previous, event.ns
            if delta >> 27:
                data += self.entry_header(30, delta % 2**27) + self.pack("I", delta >> 27)
                delta = 0
            data += self.entry_header(len(record) // 4, delta) + record
        commit = "Q" if self.long_size == 8 else "I"
        return [(ns, self.pack(commit, len(data)) + data.ljust(room, b"\0")) for ns, data in pages]

    def sized(self, code, text):
        return self.pack(code, len(text)) + text.encode()

    def header(self, cpus):
        start = 8 + self.long_size
        page = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{self.long_size};\tsigned:1;\n"
                f"\tfield: {self.overwrite_type} overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                f"\tfield: char data;\toffset:{start};\tsize:{self.page - start};\tsigned:1;\n")
        tasks = "".join(f"{pid} {name}\n" for pid, name in TASKS.items() if pid)
        return (b"\x17\x08Dtracing6\0"
                + self.pack("BBI", self.order == ">", self.long_size, self.page)
                + b"header_page\0" + self.sized("Q", page)
                + b"header_event\0" + self.sized("Q", "# compressed entry header\n")
                + self.pack("II", 0, 1) + b"gpu\0" + self.pack("I", len(FORMATS))
                + b"".join(self.sized("Q", describe(name)) for name in FORMATS)
                + self.pack("II", 0, 0) + self.sized("Q", tasks) + self.pack("I", cpus))

    def time_shift(self, cpus, interpolate):
        """A guest's option, from each CPU's list of (time, offset, scale, bits of its fraction)."""
        def column(rows, number):
            return self.pack(f"{len(rows)}q", *(row[number] for row in rows))
        return 12, (self.pack("QII", 1, interpolate, len(cpus))
                    + b"".join(self.pack("I", len(rows)) + column(rows, 0) + column(rows, 1)
                               + column(rows, 2) for rows in cpus)
                    + b"".join(column(rows, 3) for rows in cpus))

    def write(self, path, events, seconds=1, instance=None, options=()):
        """With `seconds`, the events recur once a second. An instance leaves the top one empty."""
        cpus = [self.pages([event for event in events if event.cpu == cpu])
                for cpu in range(max(event.cpu for event in events) + 1)]
        head = self.header(len(cpus)) + b"options  \0"
        head += b"".join(self.pack("HI", number, len(data)) + data for number, data in options)
        if instance:
            top = self.pack("H", 0) + b"flyrecord\0" + bytes(16 * len(cpus))
            offset = len(head) + 15 + len(instance) + len(top)
            head += self.pack("HIQ", 3, 9 + len(instance), offset) + instance.encode() + b"\0" + top
        else:
            head += self.pack("H", 0)
        head += b"flyrecord\0"
        offset = start = -(-(len(head) + 16 * len(cpus)) // self.page) * self.page
        for pages in cpus:
            head += self.pack("QQ", offset, len(pages) * seconds * self.page)
            offset += len(pages) * seconds * self.page
        with open(path, "wb") as file:
            file.write(head.ljust(start, b"\0"))
            for pages in cpus:
                for second in range(seconds):
                    file.writelines(self.pack("Q", ns + second * 10**9) + rest
                                    for ns, rest in pages)
        return path


def i915_perf_stream(samples):
    """Its version record, and samples of noise."""
    return struct.pack("<IHHII", 65536, 0, 16, 1, 0) + b"".join(
        struct.pack("<IHH", 1, 0, 264) + random.Random(i).randbytes(256) for i in range(samples))
