"""What is particular to a server: passwords, streaming, partitions, a pooler, roles, Grafana."""
import json
import re
import resource
import subprocess

import pytest

from harness import CAPTURES, ROOT, Warehouse
from harness.storage import (contents, ingest_words, kill_at_write, let_read,
                             run_under, store_other_detail, store_profiles, tamper, totals,
                             undo_migration, write_profile)


@pytest.mark.parametrize("uri", [
    "postgresql://lab:{secret}@{server}/missing", "postgresql://lab:{secret}%zz@{server}/x",
    "postgresql://lab:{secret}@[{server}/x", "postgresql://lab:a@{secret}@{server}/x",
    "postgresql://lab:{secret}/b@{server}/x", "postgresql://lab:1/{secret}@{server}/x",
    "postgresql://lab:{secret}?a@{server}/x", "postgresql://lab%3A{secret}@{server}/x",
    "postgresql://127.0.0.1:{secret}/x", "postgresql://{server}/x&password={secret}",
    "postgresql://{server}?password=a@{secret}", "postgresql://{server}/x?password={secret}&bad",
    "postgresql://{server}/x?pasword={secret}", "postgresql://lab@{server}/x?password={secret}",
    "postgersql://lab:{secret}@{server}/x", "postgresql:/lab:{secret}@{server}/x",
    "lab:{secret}@{server}/x", "host=127.0.0.1 password={secret}"])
def test_password_in_a_bad_uri(sqlite, cluster, uri):
    uri = uri.format(secret="hunter2", server=f"127.0.0.1:{cluster.port}")
    store_profiles(sqlite, "b1")
    for words in (["ingest", "--db", uri, "profiles"], ["copy", sqlite.location, uri],
                  ["backup", uri]):
        done = sqlite.run(*words, status=None)
        assert done.returncode in (2, 4) and "hunter2" not in done.stdout + done.stderr
    assert "hunter2" not in (cluster.folder / "log").read_text()
    assert not list(sqlite.folder.rglob("*hunter2*"))


@pytest.mark.parametrize("uri", [
    "postgresql://lab:hunter2@db.invalid/lab", "postgresql://lab:a/b hunter2,c=@d@db.invalid/lab",
    "postgresql://db.invalid/lab?password=hunter2", "postgersql://lab:hunter2@db.invalid/lab",
    "lab:hunter2@db.invalid/lab"])
def test_password_in_a_uri_that_is_given_as_a_path(sqlite, uri):
    store_profiles(sqlite, "b1")
    for words in (["ingest", uri], ["ingest", uri, "--format", "json"], ["policy", uri],
                  ["ingest", "profiles", "--build-from", uri], ["collect", uri, "--build", "b2"],
                  ["show", uri], ["compare", "1", uri], ["report", "-o", uri]):
        done = sqlite.run(*words, status=None)
        assert done.returncode and "hunter2" not in done.stdout + done.stderr, words


def test_file_that_only_looks_like_a_uri_keeps_its_name(sqlite):
    sqlite.write("eve:b1@60hz.csv", "metric,value\nfps,60\n")
    assert sqlite.rows("ingest", "eve:b1@60hz.csv")[0]["file"] == "eve:b1@60hz.csv"


@pytest.mark.unsanitized
def test_large_result_streams(postgres):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20))

    store_profiles(postgres, "b1")
    done = run_under([], postgres, "sql", "--format", "csv",
                     "SELECT repeat('x', 200) AS x FROM generate_series(1, 400000)",
                     preexec_fn=cap_memory)
    assert done.returncode == 0 and done.stdout.count("\n") == 400001


def continue_ids_at(warehouse, run):
    tamper(warehouse, f"UPDATE id_sequences SET next_id = {run} WHERE name = 'run'")


def ranges(warehouse):
    return warehouse.sql("SELECT first_run, end_run FROM run_ranges ORDER BY 1")


def test_ranges_double(postgres):
    expected = store_profiles(postgres, "b1")
    for run in range(1001, 16001, 1000):
        continue_ids_at(postgres, run)
        expected |= store_profiles(postgres, f"b{run}")
    assert ranges(postgres) == [(1, 1001), (1001, 2001), (2001, 4001), (4001, 8001), (8001, 16001)]
    assert totals(postgres) == expected


def test_upgrade_joins_the_many_ranges_of_an_earlier_release(postgres):
    store_profiles(postgres, "b1")
    tamper(postgres, r"""
        INSERT INTO run_ranges SELECT id, id + 1000 FROM generate_series(1001, 110001, 1000) AS id;
        SELECT format('CREATE TABLE %s_%s PARTITION OF %1$s FOR VALUES FROM (%2$s) TO (%3$s)',
                      relname, first_run, end_run)
        FROM pg_class, run_ranges WHERE relkind = 'p' AND first_run > 1 \gexec""")
    for run in 2500, 4000, 40001, 70001, 110500:
        continue_ids_at(postgres, run)
        write_profile(postgres, f"b{run}")
        postgres.run("ingest", "--one-run", "--build", run, f"profiles/b{run}.prof",
                     CAPTURES / "glretrace/modes/pframes.txt",
                     CAPTURES / "monitors/intel_gpu_mon.log")
    relations = ["calls", "counters", "samples"]
    before = contents(postgres, relations)
    undo_migration(postgres)
    assert kill_at_write(100, postgres, "runs")
    assert 32 < int(tamper(postgres, "SELECT count(*) FROM run_ranges")) < 111

    assert "into fewer partitions" in postgres.run("runs").stderr
    assert len(ranges(postgres)) <= 32
    assert postgres.value("SELECT count(*) FROM pg_inherits") == 7 * len(ranges(postgres))
    assert contents(postgres, relations) == before
    store_other_detail(postgres)
    postgres.run("prune", "4000")
    postgres.run("verify")


def test_hints_of_the_server_are_passed_on(postgres):
    store_profiles(postgres, "b1")
    assert "max_locks_per_transaction" in postgres.run(
        "sql", "SELECT count(pg_advisory_xact_lock(id)) FROM generate_series(1, 100000) AS id",
        status=4).stderr
    assert '"runs.build"' in postgres.run("sql", "SELECT buid FROM runs", status=2).stderr


def test_behind_a_pooler_of_transactions(postgres, cluster):
    tamper(postgres, f"ALTER DATABASE {postgres.location.rsplit('/', 1)[1]} "
                     "SET extra_float_digits = -10")
    settings = "SELECT current_setting('jit') AS jit, current_setting('extra_float_digits') AS more"
    with cluster.pooled(postgres.location) as uri:
        pooled = Warehouse(uri, postgres.folder)
        expected = {f"b{number}": write_profile(pooled, f"b{number}") for number in range(4)}
        writers = [pooled.start(*ingest_words(build, "b0")) for build in expected]
        answers = [writer.communicate() for writer in writers]
        assert [writer.returncode for writer in writers] == [0] * 4, answers
        assert totals(pooled) == expected
        store_other_detail(pooled)
        pooled.run("prune", "build=b1")
        pooled.run("verify")
        for _ in range(4):
            assert pooled.sql(settings) == [("off", "3")]
            assert tamper(pooled, settings) == "on|-10\n"


def test_only_the_owner_makes_tables(postgres, cluster):
    """From PostgreSQL 16, a member who may not SET ROLE is in the same place as this outsider."""
    expected = store_profiles(postgres, "b1")
    cluster.psql("CREATE ROLE helper LOGIN")
    tamper(postgres, "GRANT ALL ON ALL TABLES IN SCHEMA public TO helper")
    helper = Warehouse(postgres.location.replace("lab@", "helper@"), postgres.folder)
    expected |= store_profiles(helper, "b2")
    continue_ids_at(postgres, 1001)
    expected["b3"] = write_profile(helper, "b3")
    assert "GRANT lab TO helper" in helper.run(*ingest_words(), status=4).stderr
    cluster.psql("GRANT lab TO helper")
    helper.run(*ingest_words())
    assert totals(postgres) == expected
    assert postgres.sql("SELECT DISTINCT tableowner FROM pg_tables "
                        "WHERE schemaname = 'public'") == [("lab",)]


def test_reader_reads_everything_and_writes_nothing(postgres):
    expected = store_profiles(postgres, "b1")
    later_tables = undo_migration(postgres)
    reader = let_read(postgres)
    postgres.run("runs")
    assert totals(reader) == expected
    assert reader.value(f"SELECT count(*) FROM {later_tables[0]}") == 0
    reader.run("backup", "saved.db")
    assert totals(Warehouse(reader.folder / "saved.db", reader.folder)) == expected
    for words in ([*ingest_words(), "--device", "other"], ["delete", "1"]):
        assert "permission denied" in reader.run(*words, status=4).stderr
    for statement in ("DELETE FROM frames", "TRUNCATE call_arrays_1", "CREATE TABLE mine ()"):
        with pytest.raises(subprocess.CalledProcessError):
            tamper(reader, statement)


def grafana_matches(pattern, column):
    """A pattern that is not between slashes must match the whole name."""
    return re.search(pattern[1:-1] if pattern.startswith("/") else f"^{pattern}$", column)


def test_every_query_of_the_dashboard_answers_the_reader(postgres):
    postgres.run("ingest", "--device", "o'lab", "--layout", "{workload}/{build}/*",
                 CAPTURES / "glretrace/history")
    reader = let_read(postgres)
    dashboard = json.loads((ROOT / "configs/grafana-dashboard.json").read_text())
    chosen = {}

    def ask(sql):
        """Expands what Grafana would, and asks as a stock client."""
        sql = re.sub(r"\$\{(\w+):sqlstring}", lambda name: "'{}'".format(
            chosen[name[1]].replace("'", "''")), sql)
        sql = re.sub(r"\$__timeFilter\((\w+)\)", r"\1 BETWEEN '2000-01-01' AND '2999-01-01'", sql)
        assert "$" not in sql
        return json.loads(tamper(reader, f"SELECT json_agg(q) FROM ({sql}) AS q"))

    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            [chosen[variable["name"]]] = ask(variable["query"])[0].values()
    assert (chosen["device"], chosen["metric"], chosen["build"]) == ("o'lab", "fps", "b12")
    chosen["build"] = postgres.value("SELECT min(build) FROM regressions")
    answers = {}
    for panel in dashboard["panels"]:
        [target] = panel["targets"]
        rows = answers[panel["title"]] = ask(target["rawSql"])
        assert rows and ("time" in rows[0]) == (target["format"] == "time_series")
        for override in panel.get("fieldConfig", {}).get("overrides", []):
            matcher = override["matcher"]
            if matcher["id"] == "byRegexp":
                assert any(grafana_matches(matcher["options"], column) for column in rows[0])
    assert answers["Open regressions"] == [{"events": len(answers["Where they began"])}]
    assert [row["build"] for row in answers["$metric by build"]] == [
        f"b{number:02}" for number in range(1, 13)]
    assert len(answers["$metric of each run"]) == 36
    assert sum(row["runs"] for row in answers["Runs stored each day"]) == 72
