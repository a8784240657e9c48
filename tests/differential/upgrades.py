#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives the healthy states of older releases to the slurmctld of $SLURM_PREFIX, and puts each job
in turn through the judge. A state that slurm-statecheck calls critical is repaired first.

Run it under tests/harness/isolated, with BUILD_DIR set.
"""

import argparse
import os
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import compare
import judge
import mutants


def try_job(comparison, profile, job_id):
    """Returns a class, and a detail."""
    bench = comparison.bench(profile)
    bench.profile = None
    kind = "survives"
    if comparison.statecheck(bench, "check").returncode == compare.EXIT_CRITICAL:
        kind = "survives repaired"
        repaired = bench.home / "repaired"
        if comparison.statecheck(bench, "repair", "--output", repaired).returncode:
            return "repair declined", ""
        shutil.rmtree(bench.state)
        repaired.rename(bench.state)
    try:
        outcome = bench.judge(job_id)
    except judge.Undecided as reason:
        return "undecided", str(reason)
    if outcome["result"] == "starts":
        return kind, ""
    return "crashes", f"{outcome['result']} at {outcome['stage']}: {outcome['detail']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("releases", nargs="+", help="those that saved the states")
    add("--match", default="", help="only jobs whose 'RELEASE PROFILE JOB' matches this pattern")
    add("--set", action="append", default=[], help="a line of slurm.conf, KEY=VALUE")
    add("--parallel", type=int, default=16, help="controllers at once")
    parser.set_defaults(cache=os.devnull)
    options = parser.parse_args()
    version = compare.prepare()
    comparison = compare.Comparison(options, version)
    trials = {
        f"{release} {name} {job_id}": (profile, job_id)
        for release in options.releases
        for name, profile in compare.profiles_of(release).items()
        for job_id in mutants.read_jobs(compare.MUTATE, profile)
    }
    chosen = [name for name in trials if re.search(options.match, name)]
    totals = Counter()
    with ThreadPoolExecutor(options.parallel) as pool:
        results = pool.map(lambda name: try_job(comparison, *trials[name]), chosen)
        for name, (kind, detail) in zip(chosen, results):
            totals[kind] += 1
            print(kind, name, " ".join(detail.split()), sep="\t", flush=True)
    compare.print_totals(version, totals)


if __name__ == "__main__":
    main()
