#!/usr/bin/python3
"""Replays a RenderDoc capture, and prints the GPU time and the shader of each draw and dispatch.

The table is for `framehouse ingest`. This needs RenderDoc's Python module, and nothing of
framehouse.
"""
from __future__ import annotations

import argparse
import contextlib
import csv
import hashlib
import math
import re
import statistics
import sys
from typing import Any, Iterator, NamedTuple, TextIO

try:
    import renderdoc  # type: ignore[import]
except ImportError as cause:
    sys.exit(f"{sys.executable} cannot import RenderDoc's module, which Debian has in "
             f"python3-renderdoc: {cause}")

HASH_DIGITS = 16

# Calls that cannot put another shader in use.
KEEPS_SHADERS = re.compile(
    r"vkCmd(Set|Push|Draw|Dispatch|Bind(DescriptorSets|VertexBuffers|IndexBuffer))"
    r"|gl(Uniform\d|UniformMatrix|VertexAttrib|ActiveTexture|Draw|Dispatch"
    r"|Bind(Buffer|Texture|Sampler|VertexArray))")


class Work(NamedTuple):
    """A draw or a dispatch."""
    event: int
    kind: str
    markers: str
    is_dispatch: bool
    may_change_shader: bool  # since the one before it


def check(result: Any, path: str) -> None:
    if not result.OK():
        sys.exit(f"RenderDoc cannot replay {path}: {result.Message()}")


@contextlib.contextmanager
def replaying(path: str) -> Iterator[Any]:
    """Gives the replay's controller."""
    with contextlib.ExitStack() as cleanup:
        renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])
        cleanup.callback(renderdoc.ShutdownReplay)
        capture = renderdoc.OpenCaptureFile()
        cleanup.callback(capture.Shutdown)
        check(capture.OpenFile(path, "rdc", None), path)
        result, controller = capture.OpenCapture(renderdoc.ReplayOptions(), None)
        check(result, path)
        cleanup.callback(controller.Shutdown)
        yield controller
        check(controller.GetFatalErrorStatus(), path)


def walk(actions: Any, markers: tuple[str, ...] = ()) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Each action, in order, with the application's markers around it."""
    for action in actions:
        yield action, markers
        # RenderDoc groups the parts of a multi-draw under a marker of its own.
        is_marker = (action.flags & renderdoc.ActionFlags.PushMarker
                     and not action.flags & renderdoc.ActionFlags.MultiAction)
        yield from walk(action.children, (*markers, action.customName) if is_marker else markers)


def list_work(controller: Any) -> Iterator[Work]:
    chunks = controller.GetStructuredFile().chunks
    flags = renderdoc.ActionFlags
    draws = flags.Drawcall | getattr(flags, "MeshDispatch", 0)
    may_change_shader = True

    for action, markers in walk(controller.GetRootActions()):
        calls = [chunks[event.chunkIndex].name for event in action.events]
        may_change_shader |= not all(map(KEEPS_SHADERS.match, calls))
        if action.flags & (draws | flags.Dispatch) and not action.children:
            yield Work(action.eventId, calls[-1], "/".join(markers),
                       bool(action.flags & flags.Dispatch), may_change_shader)
            may_change_shader = False


def shader_hash(controller: Any, work: Work) -> str:
    """Of the fragment or compute shader; empty if there is none."""
    stage = renderdoc.ShaderStage.Compute if work.is_dispatch else renderdoc.ShaderStage.Pixel
    controller.SetFrameEvent(work.event, False)
    shader = controller.GetPipelineState().GetShaderReflection(stage)
    if not shader or not shader.rawBytes:
        return ""
    return hashlib.sha256(shader.rawBytes).hexdigest()[:HASH_DIGITS]


def shader_hashes(controller: Any, works: list[Work]) -> Iterator[str]:
    """Each look at the pipeline replays the frame up to there, so it looks only when it must."""
    known: dict[bool, str] = {}
    for work in works:
        if work.may_change_shader:
            known.clear()
        if work.is_dispatch not in known:
            known[work.is_dispatch] = shader_hash(controller, work)
        yield known[work.is_dispatch]


def fetch_times(controller: Any) -> dict[int, float]:
    """Replays once. Gives the seconds of each event that the GPU could time."""
    results = controller.FetchCounters([renderdoc.GPUCounter.EventGPUDuration])
    return {result.eventId: result.value.d for result in results
            if math.isfinite(result.value.d) and result.value.d >= 0}


def median_ns(fetches: list[dict[int, float]], event: int) -> int | None:
    seconds = [times[event] for times in fetches if event in times]
    return round(statistics.median(seconds) * 1e9) if seconds else None


def write_times(controller: Any, warm_up: int, count: int, output: TextIO) -> None:
    if renderdoc.GPUCounter.EventGPUDuration not in controller.EnumerateCounters():
        sys.exit("this driver gives RenderDoc no GPU times")
    works = list(list_work(controller))
    if not works:
        sys.exit("the capture has no draw and no dispatch")
    fetches = [fetch_times(controller) for _ in range(warm_up + count)][warm_up:]
    shaders = list(shader_hashes(controller, works))

    print(f"# renderdoc_version: {renderdoc.GetVersionString()}", file=output)
    print(f"# rows: {len(works)}", file=output)
    table = csv.writer(output, lineterminator="\n")
    table.writerow(["event_id", "kind", "markers", "shader", "median_gpu_ns"])
    for work, shader in zip(works, shaders):
        table.writerow([work.event, work.kind, " ".join(work.markers.split()),
                        shader and f"0x{shader}", median_ns(fetches, work.event)])


def replay_untimed(controller: Any, count: int) -> None:
    *_, (last, _) = walk(controller.GetRootActions())
    for _ in range(count):
        controller.SetFrameEvent(last.eventId, True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="framehouse-renderdoc", description=__doc__)
    parser.add_argument("capture", help="a .rdc file")
    parser.add_argument("--replays", type=int, default=5, metavar="N",
                        help="a time is the median of N replays; 5 by default")
    parser.add_argument("--warm-up", type=int, default=1, metavar="N",
                        help="which follow N that do not count; 1 by default")
    parser.add_argument("--output", type=argparse.FileType("w", encoding="utf-8"), default="-",
                        metavar="FILE", help="in place of standard output")
    parser.add_argument("--untimed", action="store_true",
                        help="only replay, for a driver that measures by itself")
    arguments = parser.parse_args()
    if arguments.replays < 1 or arguments.warm_up < 0:
        parser.error("--replays is at least 1, and --warm-up at least 0")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with replaying(arguments.capture) as controller:
        if arguments.untimed:
            replay_untimed(controller, arguments.replays)
        else:
            write_times(controller, arguments.warm_up, arguments.replays, arguments.output)
            arguments.output.flush()


if __name__ == "__main__":
    main()
