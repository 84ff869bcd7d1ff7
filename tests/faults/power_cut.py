"""What a power cut could leave, worked out from a command's system calls.

The model promises no more than POSIX: a file's bytes are safe once it has been synced, and a name
once its folder has. Anything else may be lost, in any order.
"""

import os

# Files that say that others are whole.
MARKS = ("outcome.json", "ckx-inputs.json", "dispatch.json")


def is_within(path, folder):
    return f"{path}/".startswith(f"{folder}/")


def is_journal(path):
    return path.endswith("/journal.jsonl")


def is_point_file(path):
    """Derived, so it need only be safe before the outcome that vouches for it."""
    name = os.path.basename(path)
    return name == "pipeline.json" or (name.startswith("ckp-") and name.endswith(".json"))


def is_marked(path):
    """Nothing reads it before one of the MARKS is there."""
    return "/dispatches/" in path


class Disk:
    def __init__(self, is_stored):
        self.is_stored = is_stored
        self.data, self.names = set(), set()  # not yet safe
        self.gone = set()  # names that could come back
        self.faults = []

    def unsafe(self, folder=""):
        return sorted(p for p in self.data | self.names if is_within(p, folder))

    def stored(self):
        return [p for p in [*self.unsafe(), *sorted(self.gone)] if self.is_stored(p)]

    def require(self, unsafe, when):
        self.faults += [f"{path} is not synced {when}" for path in unsafe]

    def rename(self, source, target):
        when = f"before {target} appears"
        if self.is_stored(target) and not is_point_file(target):
            self.require([p for p in self.unsafe(source) if p != source or p in self.data], when)
        if self.is_stored(target) and os.path.basename(target) in MARKS:
            self.require(self.stored(), when)
        if self.is_stored(target) and "/pending/" in target:
            self.require([p for p in self.unsafe() if p.endswith("/.draft-pin")], when)
        if self.is_stored(source) or self.is_stored(target):
            self.require([p for p in self.stored() if "/pending/" in p], when)
        for paths in self.data, self.names:
            moved = {p for p in paths if is_within(p, source)}
            paths -= moved | {target}
            paths |= {target + p[len(source) :] for p in moved}
        self.names.add(target)
        self.gone.add(source)

    def remove(self, path):
        if self.is_stored(path) and "/pending/" in path:
            self.require(self.stored(), "before its list is dropped")
        if not self.is_stored(path):
            # An entry that came back must not come back hollow.
            self.require([p for p in self.gone if self.is_stored(p)], f"before {path} goes")
        self.data.discard(path)
        self.names.discard(path)

    def sync(self, path):
        self.data.discard(path)
        self.names = {p for p in self.names if os.path.dirname(p) != path}
        self.gone = {p for p in self.gone if os.path.dirname(p) != path}

    def play(self, call):
        if call.name in ("create", "mkdir", "symlink"):
            self.names.add(call.path)
        elif call.name in ("write", "truncate"):
            if self.is_stored(call.path) and not (is_journal(call.path) or is_marked(call.path)):
                self.faults.append(f"{call.path} is written in place")
            if is_journal(call.path):
                traces = [p for p in self.stored() if ".traces" in p]
                self.require(traces, "before its run is journalled")
            self.data.add(call.path)
        elif call.name in ("rename", "link"):
            self.rename(call.path, call.target)
        elif call.name == "remove":
            self.remove(call.path)
        elif call.name in ("sync", "datasync"):
            self.sync(call.path)
        elif call.name == "syncfs":
            self.data, self.names, self.gone = set(), set(), set()


def order_faults(calls, is_stored):
    disk = Disk(is_stored)
    for call in calls:
        disk.play(call)
    disk.require(disk.stored(), "when the command ends")
    return list(dict.fromkeys(disk.faults))
