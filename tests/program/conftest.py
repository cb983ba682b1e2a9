import pytest

from harness import Warehouse
from harness.postgres import Cluster


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as started:
        yield started


@pytest.fixture
def sqlite(tmp_path):
    """An empty warehouse in a file, for what does not depend on the engine."""
    return Warehouse(tmp_path / "warehouse.db", tmp_path)


@pytest.fixture
def postgres(cluster, tmp_path):
    uri = cluster.new_database()
    yield Warehouse(uri, tmp_path)
    cluster.drop_database(uri)


@pytest.fixture(params=["sqlite", "postgres"])
def warehouse(request):
    """An empty warehouse, on each engine in turn."""
    return request.getfixturevalue(request.param)
