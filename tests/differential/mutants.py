# SPDX-License-Identifier: GPL-2.0-or-later
"""The ways to spoil each field of real states, in an order that reaches every field early."""

import random
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

BASE_STATES = 12
STATE_FLAGS = range(8, 25)
POWER_UP_NODE = 1 << 18
SPECIAL_STEPS = range(0xFFFFFFFA, 0x100000000)

# Fields that tie a record together. Their effect depends on the job's state, so they are spoiled
# in more jobs than the rest.
STRUCTURAL = re.compile(r"resources|layout|gres|bitmap|nodes|node_cnt|state$|_id$|array|het|alloc_")
STRUCTURAL_WEIGHT = 3


class Mutant(NamedTuple):
    profile: Path
    job_id: int
    changes: tuple  # a path and a change, in the words of mutate.c; then any more

    def __str__(self):
        return f"{self.profile.name} {self.job_id} {' '.join(self.changes)}"


def generic(path):
    return re.sub(r"\[\d+\]", "[]", path)


def integer_changes(path, width, value):
    top = (1 << 8 * width) - 1
    numbers = {"zero": 0, "more": (value + 1) & top, "no-val": top - 1, "infinite": top}
    if 1 < value < top - 1:
        numbers["less"] = value - 1
    if path == "job_state":
        numbers.update({f"base {n}": value & ~0xFF | n for n in range(BASE_STATES + 1)})
        numbers.update({f"flag {n}": value ^ 1 << n for n in STATE_FLAGS})
    if path.endswith("].step_number"):
        numbers.update({f"special {n}": n for n in SPECIAL_STEPS})
    return {name: f"number={n}" for name, n in numbers.items() if n != value}


def string_changes(path, value):
    length = int(value.split(":")[0])
    changes = {"junk": "text=x"}
    if length:
        changes.update(null="clear", empty="text=")
    if length and path in ("name", "nodes", "steps[0].name"):
        changes["unterminated"] = f"poke={length + 3}:0x78"
    if re.search(r"nodes(_\w+)?$|node_list|batch_host", path):
        changes.update(malformed="text=cn[1-", other="text=cn4", wider="text=cn[1-4]")
    return changes


def array_changes(width, value):
    items = value.split(",") if value else []
    arrays = {"longer": items + ["1"]}
    if len(items) > 1:
        arrays["shorter"] = items[:-1]
    if items:
        for name, first in ("zero", 0), ("more", int(items[0]) + 1), ("infinite", 256**width - 1):
            arrays[name] = [str(first)] + items[1:]
    changes = {name: "array=" + ",".join(new) for name, new in arrays.items() if new != items}
    return {**changes, "null": "clear"} if items else changes


def bitmap_changes(value):
    def bitmap(size, bits):
        return f"bitmap={size}:0x{bits & (1 << size) - 1:0{(size + 3) // 4}X}"

    if not value:
        return {"added": bitmap(1, 1)}
    size, bits = int(value.split(":")[0]), int(value.split(":")[1] or "0", 16)
    changes = {
        "null": "clear",
        "zero": bitmap(size, 0),
        "full": bitmap(size, -1),
        "longer": bitmap(size + 1, bits | 1 << size),
        "not-hex": "poke=10:0x7a",
    }
    return {**changes, "shorter": bitmap(size - 1, bits)} if size > 1 else changes


def changes_of(path, wire, width, value):
    """Maps the name of each way to spoil this field to its change."""
    if wire == "integer":
        return integer_changes(path, width, int(value))
    if wire in ("time", "double"):
        return {"zero": "clear", "no-val": "number=0xfffffffe", "infinite": f"number={2**64 - 1}"}
    if wire == "string":
        return string_changes(path, value)
    if wire == "bytes":
        return {"null": "clear", "junk": "poke=7:0xff"}
    if wire == "array":
        return array_changes(width, value)
    if wire == "bitmap":
        return bitmap_changes(value)
    return {"removed": "clear"} if wire == "element" else {"removed": "clear", "added": "add"}


def read_jobs(mutate, profile):
    """Maps each job's id to its fields, and each field's path to its type, width and value."""
    listing = subprocess.check_output([mutate, profile / "state/job_state"], errors="replace")
    jobs = defaultdict(dict)
    for line in listing.splitlines():
        job_id, path, wire, width, value = line.split("\t")
        jobs[int(job_id)][path] = wire, int(width), value
    return jobs


def size(job):
    _, fields = job
    return int(fields["steps"][2]), len(fields)


def role(fields, path):
    """What sets this use of a field apart from its uses in other jobs and steps."""
    step = re.match(r"steps\[\d+\]", path)
    number = int(fields[f"{step[0]}.step_number"][2]) if step else 0
    return (
        fields["job_state"][2],
        max(number, SPECIAL_STEPS.start - 1),
        () if step else tuple(fields[name][2] != "0" for name in ("array_job_id", "het_job_id")),
    )


def in_order(mutate, profiles, seed):
    """Every mutant that differs in field, change or role. Each field and change comes first in
    the earliest profile and the largest job that has it, and then in other roles at random."""
    uses = defaultdict(dict)
    for profile in profiles:
        jobs = read_jobs(mutate, profile)
        for job_id, fields in sorted(jobs.items(), key=size, reverse=True):
            if int(fields["job_state"][2]) & POWER_UP_NODE:
                continue  # with no node to power up, it is requeued whatever its record holds
            for path, field in reversed(fields.items()):
                for name, change in changes_of(path, *field).items():
                    mutant = Mutant(profile, job_id, (path, change))
                    uses[generic(path), name].setdefault(role(fields, path), mutant)
    ranked = []
    firsts = defaultdict(list)
    for (path, name), by_role in uses.items():
        chance = random.Random(f"{seed} {path} {name}")
        first, *others = by_role.values()
        chance.shuffle(others)
        weight = STRUCTURAL_WEIGHT if STRUCTURAL.search(path) else 1
        firsts[path].append((chance.random() / weight - 1, first))
        ranked += [((i + chance.random()) / weight, other) for i, other in enumerate(others)]
    for path, changes in firsts.items():
        soon = random.Random(f"{seed} {path}").random() / STRUCTURAL_WEIGHT - 1
        ranked += [*changes, (soon, min(changes)[1])]
    return list(dict.fromkeys(mutant for _, mutant in sorted(ranked)))
