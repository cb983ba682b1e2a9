"""Storing a capture of any format, reading back what it gave, and writing monitors' logs."""
MS = 1_000_000
SECOND = 1000 * MS


def ingest(warehouse, text, *options, name="log", status=0):
    return warehouse.run("ingest", *options, warehouse.write(name, text).name, status=status).stderr


def series(warehouse, metric, source=""):
    return warehouse.sql("SELECT time_ns, duration_ns, value FROM samples "
                         f"WHERE metric = '{metric}' AND source = '{source}' ORDER BY 1, 2")


def values(warehouse, metric, source=""):
    return [value for _, _, value in series(warehouse, metric, source)]


def measurements(warehouse, run=1):
    return dict(warehouse.sql(f"SELECT metric, value FROM measurements WHERE run_id = {run}"))


def tags(warehouse, run=1):
    return dict(warehouse.sql(f"SELECT key, value FROM tags WHERE run_id = {run}"))


def diagnostics(warehouse, run=1):
    return dict(warehouse.sql(f"SELECT code, count FROM diagnostics WHERE run_id = {run}"))


def items(warehouse, columns, run=1):
    return warehouse.sql(f"SELECT {columns} FROM work_items WHERE run_id = {run} "
                         "ORDER BY start_ns, depth")


def nvidia(rows):
    """A row is the time of day, the GPU and its watts."""
    return "timestamp, index, power.draw [W]\n" + "".join(
        f"2025/03/04 {time}.000, {gpu}, {watts} W\n" for time, gpu, watts in rows)


def nvidia_with_gaps():
    """Five seconds at the start of each of three minutes."""
    return nvidia((f"10:0{minute}:0{second}", 0, 100) for minute in range(3) for second in range(5))


def mangohud(frames_ms, unit_ns=MS, interval_ms=None, start_ms=0):
    """The GPU's clock drops after four rows, and it has no thermometer."""
    lines = ["os,cpu,gpu,ram,kernel,driver",
             "Linux,Some CPU,llvmpipe (LLVM 15.0.6, 256 bits),1024,6.1,4.5 Mesa 22.3.6",
             "fps,frametime,cpu_load,gpu_temp,gpu_core_clock,gpu_power,ram_used,fan,elapsed"]
    elapsed = start_ms
    for row, ms in enumerate(frames_ms):
        elapsed += interval_ms or ms
        lines.append(f"{1000 / ms:g},{ms * MS / unit_ns:g},12.5,0,{1000 if row < 4 else 500},"
                     f"20,1.5,7,{round(elapsed * MS)}")
    return "\n".join(lines) + "\n"
