"""Large profiles, grown from real calls."""
import lzma

from . import CAPTURES


def grow_profile(path, copies):
    """Writes `copies` times 398,396 calls, each copy continuing the last. Returns their number."""
    header, *lines = lzma.open(CAPTURES / "glretrace/large-sample.txt.xz", "rt").read().splitlines()
    rows = [line.split(" ", 5) for line in lines]
    calls = [row for row in rows if row[0] == "call"]
    for row in calls:
        row[1], row[2], row[4] = int(row[1]), int(row[2]), int(row[4])
    numbers, clock = calls[-1][1] + 10, calls[-1][4] + 10**6
    with open(path, "w") as out:
        print(header, file=out)
        for copy in range(copies):
            n, t = copy * numbers, copy * clock
            out.writelines(f"call {r[1] + n} {r[2] and r[2] + t} {r[3]} {r[4] + t} {r[5]}\n"
                           if len(r) > 1 else "frame_end\n" for r in rows)
        frames, seconds = copies * lines.count("frame_end"), copies * clock / 1e9
        print(f"Rendered {frames} frames in {seconds:g} secs, average of {frames / seconds:g} fps",
              file=out)
    return copies * len(calls)
