# SPDX-License-Identifier: GPL-2.0-or-later
"""The jobs that a controller should list when it has loaded a state.

They are those that the saving controller listed just before it stopped. Our own reader is not
asked: a job that it misread would then be expected to be wrong.

A queue maps each job's id to the states that squeue may show for it.
"""

import re

BASE_STATES = (
    "PENDING RUNNING SUSPENDED COMPLETED CANCELLED FAILED TIMEOUT NODE_FAIL PREEMPTED BOOT_FAIL "
    "DEADLINE OUT_OF_MEMORY"
).split()
FLAGS = {"COMPLETING": 1 << 15, "POWER_UP_NODE": 1 << 18}

# Before the jobs are listed, a pending one may start and complete, and a node may fail to power up.
HARMFUL_CHANGE = re.compile(
    r"^SAVED|^(RUNNING|SUSPENDED)(?!.*POWER_UP).*>(COMPLETING|PENDING)"
    r"|^(PENDING|RUNNING|SUSPENDED|CONFIGURING|COMPLETING).*"
    r">(gone|CANCELLED|FAILED|NODE_FAIL|TIMEOUT)"
)

# The actions of a repair that announce a job's end, or a state that the mutant does not give.
ANNOUNCED = {"ended", "dropped", "lost", "state-inferred", "cleared"}


def healthy(profile):
    lines = (profile / "squeue.txt").read_text(errors="replace").splitlines()
    return {id: [state] for id, _, state, *_ in (line.split("|") for line in lines)}


def new_number(mutant, path):
    """The number that the mutant writes to a field, or None."""
    change = dict(zip(mutant.changes[::2], mutant.changes[1::2])).get(path)
    return change and (0 if change == "clear" else int(change.partition("=")[2], 0))


def spoiled(mutant):
    """A mutant that changes its job's state or id changes what to expect of that job."""
    queue = healthy(mutant.profile)
    state, new_id = new_number(mutant, "job_state"), new_number(mutant, "job_id")
    if state is not None:
        base = BASE_STATES[state & 0xFF] if state & 0xFF < len(BASE_STATES) else "INVALID"
        queue[str(mutant.job_id)] = [base, *(name for name, bit in FLAGS.items() if state & bit)]
    if new_id is not None:
        states = queue.pop(str(mutant.job_id))
        if str(new_id) in queue:
            queue["duplicate"] = ["SAVED"]  # no queue holds two jobs of one id
        queue[str(new_id)] = states
    return queue


def repaired(mutant, report):
    """Every job must be as it was, but for what the repair's report tells the administrator."""
    queue = spoiled(mutant)
    new_id = new_number(mutant, "job_id")
    if new_id is not None:
        queue.pop("duplicate", None)
        del queue[str(new_id)]
    for job in report["jobs"]:
        if ANNOUNCED.intersection(job["actions"]):
            queue.pop(str(job["job_id"]), None)
        elif "requeued" in job["actions"]:
            queue[str(job["job_id"])] = ["PENDING"]
    return queue


def changes(queue, listed):
    """Maps each job that the controller lists otherwise than `queue` to "EXPECTED>LISTED"."""
    return {
        id: f"{'+'.join(states)}>{listed.get(id, 'gone')}"
        for id, states in queue.items()
        if listed is not None and listed.get(id) not in states
    }
