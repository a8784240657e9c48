#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives converted states to the slurmctld of $SLURM_PREFIX. docs/upgrading-slurm.md describes the
method. Run it under tests/harness/isolated, with BUILD_DIR set.
"""

import argparse
import fnmatch
import re
import shutil
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import states

sys.path.append(str(Path(__file__).parent.parent / "differential"))
import compare  # noqa: E402
import judge  # noqa: E402


def read_patterns(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [word for line in lines for word in line.partition("#")[0].split()]


CORPUS = ["basic", "linear"]
CLOUD_PATIENCE = 3
HAS_DEPENDENCY = 1 << 13
NODE_IS_DRAINED = 1 << 9
START_CHANGES = read_patterns("start-changes.txt")
SHOWN_DIFFERENTLY = read_patterns("shown-differently.txt")


def is_listed(name, patterns):
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


def parse_jobs(text):
    """The KEY=VALUE words of `scontrol --oneliner show job`, by job id."""
    return {
        int(line[1]): dict(re.findall(r"(?:^| )([A-Z][\w:/]*)=(\S*)", line[0]))
        for line in re.finditer(r"JobId=(\d+) .*", text)
    }


def read_settled(state):
    """The state, without those parts of a field that any start changes."""
    files = states.read(state)
    for job in files["job_state"]["jobs"].values():
        job["bit_flags"] &= ~HAS_DEPENDENCY
        job["details"]["dependencies"].sort(key=str)
    for node in files["node_state"]["nodes"]:
        node["node_state"] &= NODE_IS_DRAINED
    return files


class Controller:
    """Starts on a state in the target's own configuration, shows the jobs, and saves."""

    def __init__(self, version):
        self.version = version
        self.release = version.rpartition(".")[0]
        self.numbers = iter(range(100))
        self.thread = threading.local()

    def bench(self, name, state):
        if not hasattr(self.thread, "bench"):
            number = next(self.numbers)
            self.thread.bench = judge.Bench(compare.PREFIX, self.version, compare.FENCE, number)
        bench = self.thread.bench
        bench.profile = None
        bench.load(states.profile(self.release, name), {"PriorityType": "priority/basic"})
        # No job may start.
        bench.conf.write_text(bench.conf.read_text().replace(" State=IDLE", ""))
        shutil.rmtree(bench.state)
        shutil.copytree(state, bench.state, copy_function=shutil.copyfile)
        return bench

    def convert(self, bench):
        converted = bench.home / "converted"
        plan = states.convert(bench.state, self.version, converted, "--conf", bench.conf)
        shutil.rmtree(bench.state)
        converted.rename(bench.state)
        return plan

    @staticmethod
    def run(bench):
        trial = judge.Trial(bench)
        try:
            trial.await_log("Running as primary")
            shown = trial.scontrol("show job")
            # slurmctld may crash if it gives up on a cloud node while it stops.
            if "CONFIGURING" in shown:
                trial.await_log("not resumed by ResumeTimeout", CLOUD_PATIENCE)
                trial.scontrol("show job")  # it is answered when that work has released its locks
            trial.controller.terminate()
            trial.reader.join(judge.PATIENCE)
        except judge.Ended:
            shown = ""
        finally:
            trial.controller.kill()
            trial.reader.join()
        trial.stage = "stop"
        outcome = trial.outcome()
        if outcome["result"] != "starts":
            raise RuntimeError(f"{outcome['result']}: {outcome['detail']}")
        return parse_jobs(shown)

    def loads(self, name, release):
        """Yields the faults of a start on the converted state."""
        source = states.profile(release, name)
        bench = self.bench(name, source / "state")
        changed = states.changed_jobs(self.convert(bench))
        now = self.run(bench)
        then = parse_jobs((source / "scontrol-jobs.txt").read_text(errors="replace"))
        for job_id, job in then.items():
            if job_id not in now:
                yield "lost", job_id, None
            elif job_id not in changed:
                for key in job.keys() & now[job_id].keys():
                    was, new = job[key], now[job_id][key]
                    if was != new and not is_listed(f"{key}={was}>{new}", SHOWN_DIFFERENTLY):
                        yield key, was, new

    def saves_the_same(self, name, release):
        """Yields the fields in which the conversion differs from slurmctld's own."""
        source = states.profile(release, name) / "state"
        bench = self.bench(name, source)
        self.run(bench)
        theirs = read_settled(bench.state)
        bench = self.bench(name, source)
        for job_id in states.changed_jobs(self.convert(bench)):
            del theirs["job_state"]["jobs"][job_id]
        ours = read_settled(bench.state)
        jobs = ours["job_state"]["jobs"]
        ours["job_state"]["jobs"] = {key: jobs.get(key) for key in theirs["job_state"]["jobs"]}
        for path, *values in states.differences(ours, theirs):
            if not is_listed(path, START_CHANGES):
                yield path, *values


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", default=CORPUS)
    options = parser.parse_args()
    controller = Controller(compare.prepare())
    others = [release for release in states.RELEASES if release != controller.release]
    neighbour = [release for release in others if release < controller.release][-1:]
    trials = [
        (test, name, release)
        for test, releases in ((controller.saves_the_same, neighbour), (controller.loads, others))
        for name in options.profiles
        for release in releases
        if states.profile(release, name) and states.profile(controller.release, name)
        # The others name users and times for which a start here deletes reservations.
        if test == controller.loads or name in CORPUS
    ]

    def run(trial):
        try:
            return {fault[0]: fault[1:] for fault in trial[0](*trial[1:])}
        except RuntimeError as failure:
            return {"failed": (failure, None)}

    totals = Counter()
    with ThreadPoolExecutor(8) as pool:
        for (test, name, release), faults in zip(trials, pool.map(run, trials)):
            totals[f"{test.__name__} {'wrong' if faults else 'right'}"] += 1
            for what, (one, other) in faults.items():
                print(f"{test.__name__} {name} {release} {what}: {str(one)[:150]} | {other}"[:320])
    compare.print_totals(controller.version, totals)
    return any("wrong" in outcome for outcome in totals)


if __name__ == "__main__":
    sys.exit(main())
