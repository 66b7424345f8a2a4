import pytest

from spark_cluster import Spark


@pytest.fixture(scope="module")
def spark_processes(tmp_path_factory):
    with Spark(tmp_path_factory.mktemp("spark")) as cluster:
        yield cluster


@pytest.fixture
def spark(spark_processes, monkeypatch):
    """With both workers alive, and its spark-submit first on the PATH."""
    spark_processes.bring_up()
    for name, value in spark_processes.environment.items():
        monkeypatch.setenv(name, value)
    return spark_processes
