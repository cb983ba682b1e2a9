"""A small scene on a simulated Intel GPU, as Perfetto would trace it."""
import random

from . import perfetto

# Each draw's labels, shader and usual time.
SCENE = [("Scene/Shadows", "0xa1000001", 50_000), ("Scene/Shadows", "0xa1000001", 52_000),
         ("Scene/Lighting", "0xa1000002", 100_000), ("Scene/Lighting", "0xa1000003", 300_000),
         ("Scene/Lighting", "0xa1000002", 110_000), ("Scene/Bloom", "0xa1000004", 80_000)]
LABELS = {name: perfetto.LABEL + number
          for number, name in enumerate(["Scene", "Shadows", "Lighting", "Bloom"])}


def scene_draws(seed, frames=12, slower=None):
    """The frame, labels, shader and time of each draw. The clock differs from run to run."""
    draw = random.Random(seed)
    clock = draw.uniform(0.99, 1.01)
    return [(frame, label, shader,
             round(ns * clock * (slower or {}).get(shader, 1) * draw.uniform(0.99, 1.01)))
            for frame in range(frames) for label, shader, ns in SCENE]


def frame_packets(frame, draws):
    """The draws follow each other without a gap, so nothing else has any self time."""
    start = now = 10**9 + frame * perfetto.FRAME_NS
    packets, starts, ends = [], {}, {}
    for _, path, shader, ns in draws:
        packets.append(perfetto.stage(now, ns, perfetto.DRAW_ROW, perfetto.DRAW,
                                      {"fs_hash": shader}, frame))
        for name in reversed(path.split("/")):
            starts.setdefault(name, now)
            ends[name] = now + ns
        now += ns
    packets += [perfetto.stage(starts[name], ends[name] - starts[name], perfetto.BUFFER_ROW,
                               LABELS[name], None, frame) for name in starts]
    return packets + [perfetto.stage(start, now - start, perfetto.FRAME_ROW, perfetto.FRAME,
                                     {"frame": frame}, frame)]


def write_scene(path, seed, **changes):
    draws = scene_draws(seed, **changes)
    packets = [perfetto.intel_definitions(more={iid: name for name, iid in LABELS.items()})]
    for first in range(0, len(draws), len(SCENE)):
        packets += frame_packets(draws[first][0], draws[first:first + len(SCENE)])
    path.write_bytes(b"".join(packets))
