"""Penstock's Spark application: runs the stages that a session asks for, each task as a process of Penstock itself.

Rows cross the shuffle in blocks of bytes that are never opened here. A block's key is its partition, the task that
made it and its number there, so a task gets its rows in the order that they had in the source.
"""
import os
import queue
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple, Optional

from pyspark import SparkConf, SparkContext, SparkFiles

Key = tuple[int, int, int]
Block = tuple[Key, bytes]
NUMBER_SIZE = 4
PROGRAM = "penstock"
FAILURE = re.compile(r"penstock task: (.*?) \(end of message\)", re.DOTALL)


class Stage(NamedTuple):
    name: str
    task_count: int
    input_stage: str
    first_partition: int
    partition_count: int


def read_number(stream: IO[bytes]) -> Optional[int]:
    packed = stream.read(NUMBER_SIZE)
    return int.from_bytes(packed, "little") if len(packed) == NUMBER_SIZE else None


def read_message(stream: IO[bytes]) -> Optional[bytes]:
    size = read_number(stream)
    return None if size is None else stream.read(size)


def write_message(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(NUMBER_SIZE, "little"))
    stream.write(message)
    stream.flush()


def run_task(briefing: bytes, stage: Stage, partition: int, blocks: Iterable[Block]) -> Iterator[Block]:
    index = partition - stage.first_partition
    if not 0 <= index < stage.task_count:
        return
    command = [SparkFiles.get(PROGRAM), "task", stage.name, str(index)]
    with tempfile.TemporaryFile() as messages:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=messages) as task:
            assert task.stdin and task.stdout
            # A task that fails stops reading, and says why.
            with suppress(BrokenPipeError), task.stdin:
                write_message(task.stdin, briefing)
                for _, block in blocks:
                    write_message(task.stdin, block)
            number = 0
            while (destination := read_number(task.stdout)) is not None:
                yield (destination, index, number), read_message(task.stdout) or b""
                number += 1
        if task.returncode != 0:
            messages.seek(0)
            reason = messages.read().decode(errors="replace").strip() or f"it ended with status {task.returncode}"
            raise RuntimeError(f"penstock task: {reason} (end of message)")


def run_stage(context: Any, shuffles: dict[str, Any], briefing: bytes, stage: Stage) -> None:
    source = shuffles[stage.input_stage] if stage.input_stage in shuffles else context.parallelize([], stage.task_count)
    sent = source.mapPartitionsWithIndex(lambda partition, blocks: run_task(briefing, stage, partition, blocks))
    if stage.partition_count == 0:
        wanted = list(range(stage.first_partition, stage.first_partition + stage.task_count))
        context.runJob(sent, list, wanted)
        return
    # Asking for a partition that nothing is sent to makes Spark run the tasks, and keep their blocks for later stages.
    shuffles[stage.name] = sent.repartitionAndSortWithinPartitions(stage.partition_count + 1, lambda key: key[0])
    context.runJob(shuffles[stage.name], list, [stage.partition_count])


def describe(failure: Exception) -> str:
    text = str(failure)
    reasons = [reason for reason in FAILURE.findall(text) if "{reason}" not in reason]
    if reasons:
        return f"a Spark task failed: {reasons[-1]}"
    return "Spark failed: " + " ".join(" ".join(text.strip().splitlines()[:2]).split())[:800]


def listen(requests: IO[bytes], inbox: "queue.Queue[Optional[bytes]]", context: Any) -> None:
    """When the session has gone, the stage that is running is of no use."""
    with suppress(OSError):
        while (request := read_message(requests)) is not None:
            inbox.put(request)
    inbox.put(None)
    context.cancelAllJobs()


def serve(context: Any, briefing: bytes, requests: IO[bytes], answers: IO[bytes]) -> None:
    inbox: "queue.Queue[Optional[bytes]]" = queue.Queue()
    threading.Thread(target=listen, args=(requests, inbox, context), daemon=True).start()
    shuffles: dict[str, Any] = {}
    write_message(answers, b"ok %d" % context.defaultParallelism)
    while (request := inbox.get()) is not None:
        name, task_count, input_stage, first_partition, partition_count = request.decode().split()
        stage = Stage(name, int(task_count), input_stage, int(first_partition), int(partition_count))
        run_stage(context, shuffles, briefing, stage)
        write_message(answers, b"ok %d" % context.defaultParallelism)


def main(socket_path: str, program: str) -> None:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(socket_path)
    requests, answers = connection.makefile("rb"), connection.makefile("wb")
    briefing = read_message(requests) or b""
    context = None
    try:
        context = SparkContext(conf=SparkConf().setIfMissing("spark.python.worker.memory", "256m"))
        context.addFile(shutil.copy(program, os.path.join(os.path.dirname(socket_path), PROGRAM)))
        serve(context, briefing, requests, answers)
    except Exception as failure:
        with suppress(OSError):
            write_message(answers, describe(failure).encode())
        raise
    finally:
        if context:
            context.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
