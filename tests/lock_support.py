"""Stopping a ckx at a lock, so that a test can act while it waits."""

import contextlib
import fcntl
import os
import pathlib

from driver import wait_until


def waiters(fd):
    inode = f":{os.fstat(fd).st_ino} "
    lines = pathlib.Path("/proc/locks").read_text().splitlines()
    # The table is read in pieces, so a line can come twice.
    return {line.partition("->")[2] for line in lines if "->" in line and inode in line}


@contextlib.contextmanager
def held_up(ckx, repo, *commands):
    """Starts the commands, and gives their processes once all wait for the repo's lock."""
    (repo / ".cm").mkdir(parents=True, exist_ok=True)
    fd = os.open(repo / ".cm", os.O_RDONLY)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX)
        processes = [ckx.start(*command) for command in commands]
        wait_until(
            lambda: (
                len(waiters(fd)) >= len(processes)
                or any(process.poll() is not None for process in processes)
            ),
            90,
        )
        assert [process.communicate() for process in processes if process.poll() is not None] == []
        yield processes
    finally:
        os.close(fd)


def outcome(process):
    """(exit status, standard error)"""
    error = process.communicate()[1]
    return process.returncode, error
