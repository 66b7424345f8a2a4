"""The little of PySpark that Penstock's driver uses, in one process, for the tests that run without Spark.

Tasks run last first, and a shuffle gives its blocks in that order until they are sorted. With STAND_IN=retry each task
runs twice, and a shuffle is computed again for each task that reads it, as after the loss of a worker. With
STAND_IN=straggler each has a second attempt that ends last, and lacks the end of its input, as one that Spark
has killed.
"""
import os
from contextlib import suppress

RETRIES = os.environ.get("STAND_IN") == "retry"
STRAGGLES = os.environ.get("STAND_IN") == "straggler"


class SparkConf:
    def setIfMissing(self, name, value):
        return self


class SparkFiles:
    path = None

    @classmethod
    def get(cls, name):
        return cls.path


class Dataset:
    def __init__(self, count, compute):
        self.count = count
        self.compute = compute

    def mapPartitionsWithIndex(self, function):
        def compute(partition):
            if RETRIES:
                list(function(partition, self.compute(partition)))
            result = list(function(partition, self.compute(partition)))
            if STRAGGLES:
                with suppress(RuntimeError):
                    list(function(partition, self.compute(partition)[:-1]))
            return result
        return Dataset(self.count, compute)

    def repartitionAndSortWithinPartitions(self, count, partition_of):
        sent = {}

        def compute(wanted):
            if RETRIES and wanted == 1:
                sent.clear()
            for partition in reversed(range(self.count)):
                if partition not in sent:
                    sent[partition] = self.compute(partition)
            blocks = [block for blocks in sent.values() for block in blocks if partition_of(block[0]) == wanted]
            return sorted(blocks, key=lambda block: block[0])
        return Dataset(count, compute)


class SparkContext:
    defaultParallelism = 2

    def __init__(self, conf):
        if os.environ.get("STAND_IN") == "unreachable":
            raise ConnectionError("no master answers")

    def addFile(self, path):
        SparkFiles.path = path

    def parallelize(self, items, count):
        return Dataset(count, lambda partition: [])

    def runJob(self, dataset, function, partitions):
        return [function(dataset.compute(partition)) for partition in reversed(partitions)]

    def cancelAllJobs(self):
        pass

    def stop(self):
        pass
