"""Jobs in which one call fails, or is the last before a kill: a seeded sample, or with --every-fault each in turn."""
import itertools
import random
import re

import pytest

from fault_jobs import JOBS
from faults import CAUSES, Job, can_mount
from harness import is_sanitized

# Libraries allocate thousands of times in each run, and a real disk stands in for the seam's full one.
SAMPLED = {"library allocate": 20, "full": 3}


@pytest.fixture(params=JOBS)
def job(work, request):
    made = Job(work, request)
    JOBS[request.param](made)
    made.learn()
    return made


def chosen_calls(job, kind, is_whole, seed):
    # That build lacks the guard of base/library_memory.c.
    if kind == "library allocate" and is_sanitized():
        return []
    calls = range(1, job.counts[kind] + 1)
    most = SAMPLED.get(kind, len(calls)) if is_whole else 1
    if is_whole and kind == "full" and not can_mount():
        most = len(calls)
    return sorted(random.Random(seed + kind).sample(calls, min(most, len(calls))))


def fill_disk(job, is_whole):
    """With ever more room, until the job does not notice. Returns the number of runs."""
    assert job.on_small_disk(2).returncode != 0
    if not is_whole:
        return 1
    for step in range(300):
        done = job.on_small_disk(step + step ** 2 // 5)
        if done.returncode == 0 and not re.search(CAUSES["full"], done.stderr):
            return step + 2
    pytest.fail("no disk was large enough")


def test_a_fault_leaves_the_right_result_or_a_clear_error_and_the_next_run_tidies_up(job, request):
    is_whole = request.config.getoption("--every-fault")
    assert all(job.counts[kind] for kind in ("allocate", "open", "read", "write", "sync", "kill"))
    calls = [(kind, nth) for kind in CAUSES for nth in chosen_calls(job, kind, is_whole, request.node.name)]
    wrong = [verdict for verdict in itertools.starmap(job.fault, calls) if verdict]
    assert not wrong, f"{len(wrong)} of {len(calls)} faults:\n" + "\n".join(wrong[:10])
    print(f"{len(calls)} faults and {fill_disk(job, is_whole) if can_mount() else 0} small disks")


@pytest.mark.skipif(is_sanitized(), reason="that build lacks the guard")
@pytest.mark.parametrize("job", ["postgresql", "odbc"], indirect=True)
def test_a_client_library_that_finds_no_memory_ends_the_run(job):
    """Left to themselves, these lose the row, wait for ever or answer with another row."""
    last = job.counts["library allocate"]
    for nth in range(last - 1500, last - 500, 125):
        job.reset()
        done = job.call("library allocate", nth)
        assert done.victim.startswith("mmap") or (done.returncode == 1 and "penstock: out of memory" in done.stderr)
