"""Compilers' statistics: shader-db and Fossilize, against sums that are made here."""
import random

import pytest

from harness import Warehouse
from harness.logs import measurements

INTEL = ("{file} - {stage} shader: {instructions} inst, 0 loops, {cycles} cycles, {spills}:0 "
         "spills:fills, 2 sends, scheduled with mode top-down, Promoted 1 constants, compacted 944 "
         "to 544 bytes.\n\n")
FOSSILIZE = ("Database,Pipeline type,Pipeline hash,PSO wall duration (ns),Executable name,"
             "Subgroup size,Driver pipeline hash,VGPRs,Spilled SGPRs,Spilled VGPRs,Code size,"
             "Subgroups per SIMD\n")


def store(warehouse, build, shaders):
    """`shaders` maps a file and a stage to their instructions, cycles and spills."""
    warehouse.write("all.txt", "Thread 0 took 1.50 seconds\n" + "".join(
        INTEL.format(file=file, stage=stage, instructions=one, cycles=two, spills=three)
        for (file, stage), (one, two, three) in shaders.items()))
    warehouse.run("ingest", "--device", "tgl", "--build", build, "all.txt")


def statistics(warehouse):
    found = {}
    for shader, stage, metric, value in warehouse.sql(
            "SELECT shader, stage, metric, value FROM shader_stats"):
        found.setdefault((shader, stage), {})[metric] = value
    return found


@pytest.mark.parametrize("message, stage, expected", [
    (INTEL.format(file="", stage="FS SIMD16", instructions=67, cycles=478, spills=3)[3:],
     "FS SIMD16",
     {"instructions": 67, "loops": 0, "cycles": 478, "spills": 3, "fills": 0, "sends": 2,
      "constants": 1, "code_size_bytes": 544}),
    ("Shader Stats: SGPRS: 24 VGPRS: 16 Code Size: 400 LDS: 0 Scratch: 8 Max Waves: 20 "
     "Spilled SGPRs: 2 Spilled VGPRs: 5 PrivMem VGPRs: 0, ParamExports: 3, (PS, W64)", "PS",
     {"sgprs": 24, "vgprs": 16, "code_size_bytes": 400, "lds": 0, "scratch": 8, "max_waves": 20,
      "spilled_sgprs": 2, "spilled_vgprs": 5, "spills": 7, "privmem_vgprs": 0, "paramexports": 3}),
    ("FRAG shader: 30 inst, 4 nops, 26 non-nops, 2 (ss), 16 waves", "FRAG",
     {"instructions": 30, "nops": 4, "non_nops": 26, "ss": 2, "waves": 16}),
    ("type: 5, local: 0, shared: 64, gpr: 12, inst: 90, bytes: 720", "CS",
     {"local": 0, "shared": 64, "gpr": 12, "instructions": 90, "code_size_bytes": 720}),
    ("MESA_SHADER_FRAGMENT shader: 11 instrs, 0.187500 cycles, 2 threads", "MESA_SHADER_FRAGMENT",
     {"instructions": 11, "cycles": 0.1875, "threads": 2}),
])
def test_each_compiler(warehouse, message, stage, expected):
    warehouse.write("out", f"a - b.shader_test - FS compile failed\n"
                           f"a - b.shader_test - {message}\n")
    warehouse.run("ingest", "out")
    assert statistics(warehouse) == {("a - b.shader_test", stage): expected}
    assert measurements(warehouse) == {
        f"shader_stats.{name}": value for name, value in {**expected, "shaders": 1}.items()}
    assert warehouse.sql("SELECT DISTINCT exact FROM metrics") == [(1,)]
    higher = warehouse.sql("SELECT name FROM metrics WHERE better = 'higher'")
    assert {name for [name] in higher} == {
        f"shader_stats.{name}" for name in expected if "waves" in name or name == "threads"}


@pytest.mark.parametrize("change", [
    str, lambda text: "\ufeffAfter the change\r\n" + text.replace(",", ";").replace("\n", "\r\n")])
def test_fossilize(sqlite, change):
    sqlite.write("stats.csv", change(
        FOSSILIZE + "a.foz,GRAPHICS,00A1B2C3D4E5F607,900,Vertex Shader,64,17,99,0,0,400,16\n"
        + FOSSILIZE + "a.foz,GRAPHICS,00a1b2c3d4e5f607,900,Vertex Shader,64,17,16,1,2,,10\n"
        "b.foz,GRAPHICS,00a1b2c3d4e5f607,800,Vertex Shader,64,17,8,0,0,200,4\n"))
    sqlite.run("ingest", "stats.csv")
    assert sqlite.sql("SELECT origin, metric, value FROM shader_stats "
                      "WHERE metric NOT LIKE 'spilled%' AND shader = '00a1b2c3d4e5f607' "
                      "AND stage = 'Vertex Shader' ORDER BY 1, 2") == [
        ("a.foz", "spills", 3), ("a.foz", "subgroups_per_simd", 10), ("a.foz", "vgprs", 16),
        ("b.foz", "code_size_bytes", 200), ("b.foz", "spills", 0),
        ("b.foz", "subgroups_per_simd", 4), ("b.foz", "vgprs", 8)]
    assert sqlite.sql("SELECT name FROM metrics WHERE better = 'higher'") == [
        ("shader_stats.subgroups_per_simd",)]
    assert {row["section"] for row in sqlite.rows("shader", "00a1")} == {"statistics"}


def test_compare_totals_what_both_sides_have_and_what_changed(warehouse):
    draw = random.Random(1)
    base = {(f"shaders/{number}.shader_test", stage): (draw.randrange(20, 900), 100, 0)
            for number in range(300) for stage in ["VS SIMD8", "FS SIMD8"]}
    new = {key: (one + draw.choice([0, 0, -3, -1, 2]), two, three)
           for key, (one, two, three) in base.items()}
    lost, worst = list(base)[5], list(base)[9]
    del new[lost]
    new[worst] = (3 * base[worst][0], 100, 4)
    new["new.shader_test", "FS SIMD32"] = (5000, 5000, 0)
    store(warehouse, "b1", base)
    store(warehouse, "b2", new)

    shared = [(base[key][0], new[key][0]) for key in base if key in new]
    affected = [pair for pair in shared if pair[0] != pair[1]]
    rows = {row["metric"]: row for row in warehouse.rows("compare", "build=b1", "build=b2")}
    row = rows["shader_stats.instructions"]
    assert [row["base_value"], row["value"]] == list(map(sum, zip(*shared)))
    assert [row["base_affected_value"], row["affected_value"]] == list(map(sum, zip(*affected)))
    assert (row["helped"], row["hurt"]) == (sum(a > b for a, b in affected),
                                            sum(a < b for a, b in affected))
    assert rows["shader_stats.cycles"]["verdict"] == "unchanged"
    remarks = warehouse.run("compare", "build=b1", "build=b2").stderr
    for remark in [f"1 shader lost: {' '.join(lost)}", "1 shader gained: new.shader_test FS SIMD32",
                   f"most hurt in instructions: {' '.join(worst)}",
                   f"1 shader began to spill: {' '.join(worst)}"]:
        assert remark in remarks

    listed = warehouse.rows("compare", "build=b1", "build=b2", "--by", "shader", "-m", "instr")
    assert (listed[0]["shader"], listed[0]["stage"], listed[0]["percent"]) == (*worst, 200)
    assert [row["change"] for row in listed] == (
        ["hurt"] * row["hurt"] + ["gained", "lost"] + ["helped"] * row["helped"])


def test_the_gate_judges_totals(warehouse, tmp_path):
    def shaders(helped, hurt, spills=0):
        return {("hurt", "FS SIMD8"): (100 + hurt, 9, spills),
                **{(str(number), "FS SIMD8"): (100 - helped, 9, 0) for number in range(500)}}

    store(warehouse, "b1", shaders(0, 0))
    store(warehouse, "b2", {**shaders(1, 80), ("hurt", "FS SIMD32"): (9000, 90, 0)})
    warehouse.run("check", "build=b2")
    store(warehouse, "b3", shaders(2, 80, spills=6))
    done = warehouse.run("check", "build=b3", status=1)
    assert "shader_stats.spills" in done.stdout.splitlines()[0]
    assert "began to spill: hurt FS SIMD8" in done.stderr
    store(warehouse, "b4", {("other", "FS SIMD8"): (1, 1, 0)})
    assert "missing" in warehouse.run("check", "build=b4", status=1).stdout

    warehouse.run("copy", warehouse.location, "copy.db")
    assert statistics(Warehouse(tmp_path / "copy.db", tmp_path)) == statistics(warehouse)
    for words in [["verify"], ["report", "-o", "report.html"], ["delete", "device=tgl", "--yes"]]:
        warehouse.run(*words)
    assert statistics(warehouse) == {}


def test_two_files_need_no_warehouse(sqlite):
    for name, count in [("before", 50), ("after", 45)]:
        sqlite.write(name, f"a - VS shader: {count} inst\n")
    assert [(row["verdict"], row["helped"]) for row in
            sqlite.rows("compare", "before", "after", "-m", "instructions")] == [("better", 1)]


@pytest.mark.parametrize("last, status, shaders", [
    ("b - VS shader: 5 inst, 3 cycles", "complete", 2),
    ("b - VS shader: 5 inst, 3 cy", "incomplete", 1),
    ("b - VS shader: 5 inst, 3", "incomplete", 1), ("b - VS shader: 5 inst", "incomplete", 1)])
def test_a_last_line_without_its_end(sqlite, last, status, shaders):
    sqlite.run("ingest", sqlite.write("out", "a - VS shader: 4 inst, 2 cycles\n" + last))
    assert (sqlite.value("SELECT status FROM runs"), len(statistics(sqlite))) == (status, shaders)


@pytest.mark.parametrize("text, message", [
    ("a - VS shader: 4 inst\nb - VS shader: 4x inst\n", "out:2: '4x' is no number"),
    ("a - VS shader: 4 inst\nb - VS shader: 4 inst, 7\n", "out:2: '7' lacks the name"),
    ("a - VS shader: 4 inst\nb \u2013 VS shader: 4 inst\n", "out:2: 'FILE - MESSAGE' is expected"),
    ("a - VS shader: 1 x, " + ", ".join(f"1 x{n}" for n in range(200)) + "\n",
     "more than 128 statistics"),
    (FOSSILIZE + "a.foz,GRAPHICS,1.12233E+15,9,Vertex Shader,64,17,9,0,0,4,1\n",
     "out:2: '1.12233e+15' is no"),
    (FOSSILIZE + "a.foz,GRAPHICS,1122334455667788,9,Vertex Shader,64,17,many,0,0,4,1\n", "out:2:"),
], ids=range(6))
def test_a_malformed_file_leaves_nothing_behind(sqlite, text, message):
    sqlite.write("out", text)
    assert message in sqlite.run("ingest", "out", status=3).stderr
    assert sqlite.sql("SELECT 1 FROM runs") == []


def test_shaders_without_a_stage_are_numbered_within_their_own_file(sqlite):
    sqlite.run("ingest", sqlite.write("out", "".join(
        f"{file} - Shader Stats: SGPRS: 24 VGPRS: 16\n" for file in ("1.t", "1.t", "11.t"))))
    assert set(statistics(sqlite)) == {("1.t", "1"), ("1.t", "2"), ("11.t", "1")}
