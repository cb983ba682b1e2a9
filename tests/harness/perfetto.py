"""Writes Perfetto traces. A message is bytes, made of fields by their numbers.

Run as a module, it writes the fuzzer's seeds: python3 -m harness.perfetto FOLDER
"""
import functools
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

BOOTTIME, MONOTONIC_RAW, REALTIME = 6, 5, 1
INTEL_CLOCK = 0x9ABCDEF0
CLEARS, NEEDS = 1, 2
LABEL = 2**32


@functools.lru_cache(maxsize=2**16)
def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    """A list repeats the field, and None leaves it out."""
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def message(fields):
    return b"".join(field(number, value) for number, value in fields.items())


def packet(payload=None, ns=None, seq=1, clock=None, pid=None, flags=None, lost=None):
    """Its length is padded to four bytes, as Perfetto's own writer does."""
    body = message({8: ns, 58: clock, 10: seq, 79: pid, 13: flags, 42: lost, **(payload or {})})
    size = len(body)
    return bytes([10, size & 127 | 128, size >> 7 & 127 | 128, size >> 14 & 127 | 128,
                  size >> 21]) + body


def deflated(*packets):
    return field(1, field(50, zlib.compress(b"".join(packets))))


def zstd_compressed(*packets):
    done = subprocess.run(["zstd"], input=b"".join(packets), capture_output=True, check=True)
    return field(1, field(133, done.stdout))


def snapshot(readings, primary=None, **header):
    """A clock's reading is a time, or its time, whether it is incremental, and its unit."""
    clocks = [message(dict(enumerate((clock, *(time if isinstance(time, tuple) else [time])), 1)))
              for clock, time in readings.items()]
    return packet({6: message({1: clocks, 2: primary})}, **header)


def named(names):
    return [message({1: iid, 2: name}) for iid, name in names.items()]


def interned(specifications, contexts=None, **header):
    owners = [message({1: iid, 2: pid, 3: 2}) for iid, pid in (contexts or {}).items()]
    return packet({12: message({23: owners, 24: named(specifications)})}, flags=CLEARS, **header)


def listed(queues, kinds, **header):
    lists = message({2: [field(1, name) for name in queues], 3: [field(1, name) for name in kinds]})
    return packet({53: field(7, lists)}, ns=0, **header)


def stage(ns, duration, queue, kind, extra=None, submission=None, more=None, **header):
    """The queue and the kind are interned ids, unless they are given as [index]."""
    event = {1: 0, 2: duration, 5: 1, 10: submission, **(more or {}),
             6: [message({1: name, 2: str(value)}) for name, value in (extra or {}).items()],
             3 if isinstance(queue, list) else 13: queue, 4 if isinstance(kind, list) else 14: kind}
    return packet({53: message(event)}, ns, **header)


# The ids of Intel's display rows, and of its kinds of stage.
QUEUE_ROW, FRAME_ROW, BUFFER_ROW, PASS_ROW, DRAW_ROW, COMPUTE_ROW = range(1, 7)
FRAME, BUFFER, PASS, DRAW, COMPUTE = range(11, 16)


def intel_definitions(program="vkgame", more=None, **header):
    rows = ["00-queue", "01-frame", "02-cmd-buffer", "08-render-pass", "10-draw", "05-compute"]
    kinds = ["frame", "cmd_buffer", "render_pass", "draw_indexed", "compute"]
    return interned({**{iid: f"{program}-render0-{row}" for iid, row in enumerate(rows, QUEUE_ROW)},
                     **dict(enumerate(kinds, FRAME)), **(more or {})}, {1: 42}, **header)


def submit(ns, submission, **header):
    return packet({65: field(2, message({1: 50, 6: submission}))}, ns, **header)


def begin(ns, name, **header):
    """The name is a text, or an interned id."""
    return packet({11: message({9: 1, 10 if isinstance(name, int) else 23: name})}, ns, **header)


def end(ns, track=None, **header):
    return packet({11: message({9: 2, 11: track})}, ns, **header)


def present(ns, name="wsi_QueuePresentKHR", **header):
    """One that returns at that time."""
    return begin(ns - 10, name, **header) + end(ns, **header)


def process_tree(processes, threads=()):
    """Command lines by pid, and threads as tid, name and pid."""
    return packet({2: message({1: [message({1: pid, 3: words}) for pid, words in processes.items()],
                               2: [message(dict(enumerate(each, 1))) for each in threads]})})


def timeline_start(ns, cookie, layer=None, pid=None, dropped=False, predicted=False):
    details = {1: cookie, 4: pid, 5: layer, 6: 4 if dropped else 1} if layer else {1: cookie}
    return packet({76: field((4 if layer else 2) - predicted, message(details))}, ns)


def timeline_end(ns, cookie):
    return packet({76: field(5, field(1, cookie))}, ns)


def counter(number, name, above=None, below=None, forwards=False):
    return message({1: number, 2: name, 7: above, 8: below, 11: 2 if forwards else None})


def describe_counters(*counters, **header):
    return packet({52: field(1, field(1, list(counters)))}, **header)


def intern_counters(iid, gpu, *counters, **header):
    return packet({12: field(47, message({1: iid, 2: field(1, list(counters)), 3: gpu}))},
                  flags=CLEARS, **header)


def counter_values(ns, values, gpu=None, iid=None, **header):
    each = [message({1: number, 3 if isinstance(value, float) else 2: value})
            for number, value in values.items()]
    return packet({52: message({2: each, 3: gpu, 4: iid})}, ns, **header)


def frequency(ns, khz, gpu=0):
    return packet({129: message({1: gpu, 2: khz})}, ns)


def gpu_info(*gpus):
    return packet({128: field(1, [message(gpu) for gpu in gpus])})


def kernel_event(ns, tid, number, members):
    return message({1: ns, 2: tid, number: message(members)})


def bundle(cpu, events, more=None):
    return packet({1: message({1: cpu, 2: events, **(more or {})})})


def spelled_bundle(cpu, events):
    """Of harness.kernel_traces' events, with the name of each member."""
    def spelled(event):
        members = [message({1: name, 3 if isinstance(value, str) else 5: value})
                   for name, value in event.fields.items()]
        return kernel_event(event.ns, event.pid, 327, {1: event.name, 2: members})
    return bundle(cpu, [spelled(event) for event in events])


def described_bundle(cpu, events):
    """The same, with numbers that the bundle describes after its events."""
    layouts = sorted({(event.name, *event.fields) for event in events})
    numbers = {layout: number for number, layout in enumerate(layouts, 65536)}
    descriptors = [message({1: number, 2: message({1: name, 2: [
        message({1: member, 3: place}) for place, member in enumerate(members, 1)]})})
        for (name, *members), number in numbers.items()]
    return bundle(cpu, [kernel_event(event.ns, event.pid, numbers[(event.name, *event.fields)],
                                     dict(enumerate(event.fields.values(), 1)))
                        for event in events], {11: descriptors})


TWO_BYTES = [bytes([low & 127 | 128, low >> 7 | 128]) for low in range(2**14)]
PASSES, DRAWS_PER_PASS, SHADERS = 4, 60, 200
FRAME_NS, BOOT_OFFSET_NS = 16_666_667, 5 * 10**12


def stage_template(row, kind, extra):
    """What follows the fields that vary."""
    return message({5: 1, 11: 0, 13: row, 14: kind,
                    6: [message({1: name, 2: str(value)}) for name, value in extra.items()]})


STAGE_HEADER = message({58: INTEL_CLOCK, 10: 2, 79: 42}) + varint(53 << 3 | 2)


def quick_stage(ns, duration, submission, template):
    """As stage() does it, for a time from 2^28 on and a packet of less than 16 KiB."""
    event = b"\x08\x00\x10" + varint(duration) + submission + template
    body = b"".join((b"\x40", TWO_BYTES[ns & 16383], TWO_BYTES[ns >> 14 & 16383], varint(ns >> 28),
                     STAGE_HEADER, varint(len(event)), event))
    return b"\x0a" + varint(len(body)) + body


def frame_of_stages(number, draws, noise):
    """The packets of a frame's work items, each after those that it holds."""
    start = ns = 10**9 + number * FRAME_NS
    submission, packets = field(10, number), []
    render_pass = stage_template(PASS_ROW, PASS, {"width": 1920, "height": 1080, "msaa": 1})
    for first in range(0, len(draws), DRAWS_PER_PASS):
        pass_start = ns = ns + 500
        for template, usual in draws[first:first + DRAWS_PER_PASS]:
            duration = usual + noise.getrandbits(8)
            packets.append(quick_stage(ns + 80, duration, submission, template))
            ns += 80 + duration
        packets.append(quick_stage(pass_start, ns - pass_start, submission, render_pass))
    packets.append(quick_stage(start, ns - start, submission,
                               stage_template(BUFFER_ROW, BUFFER, {"level": 0})))
    return packets, quick_stage(start, ns - start, submission,
                                stage_template(FRAME_ROW, FRAME, {"frame": number}))


def write_stages(path, count):
    """An Intel trace of exactly that many work items, in frames of 245 at 60 Hz."""
    noise = random.Random(1)
    draws = [(stage_template(DRAW_ROW, DRAW, {"count": 3 * noise.randrange(1, 5000),
                                              "vs_hash": hex(0xb0000000 + place % 40),
                                              "fs_hash": hex(0xa0000000 + place % SHADERS)}),
              noise.randrange(2000, 60000)) for place in range(PASSES * DRAWS_PER_PASS)]
    with open(path, "wb") as out:
        out.write(intel_definitions(seq=2, pid=42))
        number = 0
        while count > 0:
            gpu_ns = 10**9 + number * FRAME_NS
            if number % 60 == 0:
                out.write(snapshot({BOOTTIME: BOOT_OFFSET_NS + gpu_ns, INTEL_CLOCK: gpu_ns}, seq=2))
            items, frame = frame_of_stages(number, draws, noise)
            out.write(submit(BOOT_OFFSET_NS + gpu_ns - 10**5, number, seq=3, pid=42))
            out.write(b"".join(items[:count]) + frame)
            count -= len(items)
            number += 1


def seeds():
    """Small traces that together have every kind of message that is read."""
    from harness.kernel_traces import Event

    gpu = {"clock": INTEL_CLOCK, "seq": 2}
    intel = [snapshot({BOOTTIME: 10**9, INTEL_CLOCK: 1000, REALTIME: 17 * 10**17}, BOOTTIME),
             intel_definitions(more={LABEL: "shadows", LABEL + 1: "compute(8,8)"}, seq=2)]
    turnip = [snapshot({MONOTONIC_RAW: 500, BOOTTIME: 900}),
              snapshot({64: 100, MONOTONIC_RAW: 600}, seq=2),
              listed(["GPU Queue 0", "Annotations"], ["Render Pass", "Blit"], seq=2, pid=7),
              snapshot({65: (10, 1, 1000), BOOTTIME: 10000}, seq=3),
              packet({60: message({1: 4, 3: message({1: 7, 6: "game"})})}),
              packet({60: message({1: 5, 4: message({1: 7, 2: 8, 5: "render"}), 5: 4})}),
              packet({12: field(2, named({1: "wsi_QueuePresentKHR"})),
                      59: message({58: 65, 11: field(11, 5)})}, seq=3, flags=CLEARS, lost=1)]
    android = [process_tree({9: ["/bin/app", "-x"]}, [(10, "RenderThread", 9)]),
               packet({45: field(1, field(3, "6.12.0"))})]
    for number in range(3):
        ns = 2000 + 10000 * number
        intel += [stage(ns + 20, 100, DRAW_ROW, DRAW, {"fs_hash": "0xa1"}, number, **gpu),
                  stage(ns + 200, 100, COMPUTE_ROW, LABEL + 1, {"cs_hash": "0"}, number, **gpu),
                  stage(ns + 10, 500, BUFFER_ROW, LABEL, None, number, **gpu),
                  stage(ns, 600, FRAME_ROW, FRAME, {"frame": number}, number, **gpu)]
        turnip += [submit(ns + 9000, number, pid=7), begin(9, 1, seq=3, flags=NEEDS),
                   end(1, seq=3, flags=NEEDS), present(ns, "eglSwapBuffers", seq=4, pid=11),
                   stage(ns + 9000, 50, [number % 2], [1], None, number, {17: "named"},
                         seq=2, clock=64, pid=7)]
        android += [timeline_start(ns, 10 + number, "app#1", 9, dropped=number == 1),
                    timeline_start(ns, 20 + number), timeline_end(ns + 700, 10 + number),
                    timeline_start(ns, 30 + number, predicted=True),
                    timeline_end(ns + 900, 20 + number)]
    counters = [gpu_info({1: "Arc", 2: "Intel", 6: message({1: "driver_version", 2: "25.0"})}),
                describe_counters(counter(0, "GpuBusy", 37), counter(1, "Reads", b"\x07", 22)),
                intern_counters(1, 1, counter(1, "GPU Power", 28, forwards=True), seq=2),
                counter_values(100, {0: 0.0, 1: 5}), counter_values(200, {}),
                counter_values(300, {0: 12.5}), counter_values(150, {1: 900}, iid=1, seq=2),
                frequency(50, 300000), frequency(250, 900000)]
    old_job, job = {1: 1, 2: 2, 4: 3, 6: "ring"}, {1: "gfx", 4: "card0", 5: 3, 6: 1}
    numbered = [kernel_event(100 * place, 10, number, members) for place, (number, members) in
                enumerate([(411, old_job), (412, old_job),
                           (413, {1: 2}), (593, job), (594, job), (592, {1: 3, 2: 1}),
                           (409, {1: 0, 2: 1, 3: 7, 4: 690}), (409, {1: 0, 2: 1, 3: 8, 4: 790}),
                           (534, {1: 1, 2: 4}), (536, {1: 1, 2: 4, 3: 20}), (535, {1: 1, 2: 4}),
                           (537, {1: 1, 2: 4, 6: 21, 7: 23}), (416, {1: 5, 3: 6}),
                           (332, {1: 0, 2: 300000}), (509, {1: 400, 2: 0}),
                           (340, {1: 0, 2: 0, 3: 4096})], 1)]
    amdgpu = {"timeline": "sdma0", "context": 5, "seqno": 6}
    i915 = {"dev": 0, "class": 0, "instance": 0, "ctx": 2, "seqno": 1}
    kernel = [android[0], bundle(0, numbered, {3: 1}),
              spelled_bundle(1, [Event(150, 1, 10, "amdgpu_sched_run_job", amdgpu)]),
              described_bundle(2, [Event(160 + place, 2, 10, "i915_request_" + name, i915)
                                   for place, name in enumerate(["add", "in", "out"])]),
              bundle(3, numbered[:2], {5: 2, 6: 100, 7: 5000})]
    whole = {"intel": intel, "turnip": turnip, "android": android, "counters": counters,
             "kernel": kernel, "compressed": [deflated(*intel), zstd_compressed(*counters)]}
    return {name: b"".join(packets) for name, packets in whole.items()}


if __name__ == "__main__":
    for seed_name, trace in seeds().items():
        Path(sys.argv[1], seed_name + ".pftrace").write_bytes(trace)
