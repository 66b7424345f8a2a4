"""Jobs for the tests of HDFS and Hive."""
import json

from exports import add, add_settings
from harness import penstock
from tables import TableExport


def save_job(work, *steps, **top):
    return work.put("job.yaml", json.dumps({**top, "steps": steps}))


def run_job(work, connections, *steps, flags=(), code=0, **top):
    """Gives the messages, having made sure that no password or token is in them or in a log."""
    given = [word for name, url in connections.items() for word in ("--connection", f"{name}={url}")]
    done = penstock("run", save_job(work, *steps, **top), *given, *flags, cwd=work.root)
    assert done.returncode == code, done.stderr
    assert "s3cr3t" not in done.stderr + "".join(log.read_text() for log in work.root.rglob("*.log"))
    return done.stderr


def hdfs_export(source, target, **writer_settings):
    """As PowerExchange for Hadoop has it: flat files, and a session that puts them on the connection LAKE."""
    export = TableExport()
    export.target("out", export.source("in", "id integer, name string(20)"))
    session = export.session({})
    for instance, kind, subtype, settings in [
            ("in", "Source", "HDFS Flat File Reader", {"File Path": source, "Is Staged": "NO"}),
            ("out", "Target", "HDFS Flat File Writer", {"Output File Path": target, **writer_settings})]:
        extension = add(session, "SESSIONEXTENSION", SINSTANCENAME=instance, TRANSFORMATIONTYPE=f"{kind} Definition",
                        SUBTYPE=subtype)
        add(extension, "CONNECTIONREFERENCE", CONNECTIONTYPE="Application", CONNECTIONSUBTYPE="Hadoop HDFS Connection",
            CONNECTIONNAME="LAKE")
        add_settings(extension, settings, "ATTRIBUTE")
    return export
