#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""round-trip.py PROFILE FIRST OTHER...: converts a real state to OTHER and back. Prints each field
that is not as it was, but for those of the jobs that a plan names."""

import sys
import tempfile
from pathlib import Path

import states


def round_trip(name, first, other):
    original = states.profile(first, name) / "state"
    with tempfile.TemporaryDirectory() as scratch:
        there, back = Path(scratch, "there"), Path(scratch, "back")
        plans = states.convert(original, other, there), states.convert(there, first, back)
        before, after = states.read(original), states.read(back)
    for job_id in states.changed_jobs(*plans):
        del before["job_state"]["jobs"][job_id], after["job_state"]["jobs"][job_id]
    found = {path: values for path, *values in states.differences(before, after)}
    for path, (was, now) in found.items():
        print(f"{name} {first} {other} {path}: {was} became {now}"[:200])


if __name__ == "__main__":
    for release in sorted(set(sys.argv[3:])):
        round_trip(*sys.argv[1:3], release)
