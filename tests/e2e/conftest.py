import pytest

pytest.register_assert_rewrite("faults", "harness", "hubs", "plans", "sales", "workflows")

from harness import ON_STAND_IN, SHAPES, Workspace  # noqa: E402
from hubs import hub  # noqa: E402, F401
from mail_server import mails  # noqa: E402, F401
from plans import plans, samples, spare_databases  # noqa: E402, F401
from sales import Sales  # noqa: E402
from servers import database, mariadb_server, postgresql_server  # noqa: E402, F401
from workflows import Site  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--shapes", type=int, default=len(SHAPES), help="use only the last so many, for slow builds")
    parser.addoption("--on-stand-in", action="store_true", default=False,
                     help="compare a local run with one on a stand-in for Spark")
    parser.addoption("--every-fault", action="store_true", default=False,
                     help="in test_faults.py, fail every call and not a sample")
    parser.addoption("--convert", action="store_true", default=False,
                     help="run every export as the YAML job that it converts to")


def pytest_configure(config):
    del SHAPES[:-config.getoption("--shapes")]
    if config.getoption("--on-stand-in"):
        SHAPES[:] = [SHAPES[0], ON_STAND_IN]


@pytest.fixture
def work(tmp_path, request):
    made = Workspace(tmp_path)
    made.converts = request.config.getoption("--convert")
    return made


@pytest.fixture
def sales(tmp_path):
    return Sales(tmp_path)


@pytest.fixture
def one_shape(work):
    """For tests of many runs whose results do not hang on the order of rows: each run is made once."""
    work.shapes = work.shapes[-1:]


@pytest.fixture
def site(work):
    made = Site(work)
    yield made
    made.close()


@pytest.fixture(params=["export", "yaml"])
def either_form(request, work):
    """The test runs again, in one shape, with each export converted to YAML first."""
    if request.param == "yaml":
        work.converts = True
        work.shapes = work.shapes[-1:]
