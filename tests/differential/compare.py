#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Spoils one field at a time in real states, and compares slurm-statecheck's verdict with what the
slurmctld of $SLURM_PREFIX does. Critical mutants are repaired and judged again.

Run it under tests/harness/isolated, with BUILD_DIR set. docs/accuracy.md describes the method.
"""

import argparse
import hashlib
import itertools
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import expected
import judge
import mutants

BUILD = Path(os.environ["BUILD_DIR"])
PREFIX = os.environ.get("SLURM_PREFIX", "/usr")
MUTATE = BUILD / "tests/differential/mutate"
FENCE = BUILD / "tests/differential/fence.so"
PROFILES = "corpus/{}/basic", "corpus/{}/linear", "extras/{}/basic", "extras/{}/features"
EXIT_NO_CHANGE = 2
EXIT_CRITICAL = 2
RUNNING_OR_SUSPENDED = 1, 2
FAR_FUTURE = 4 * 10**9
CACHE_FORMAT = "2"


class Outcomes:
    """What the controller did with each state, kept in a file so that no state is judged twice."""

    def __init__(self, path):
        self.lock = threading.Lock()
        self.file = open(path, "a+", buffering=1)
        self.file.seek(0)
        self.known = dict(json.loads(line) for line in self.file if line.endswith("]\n"))

    def get(self, key, find):
        if key not in self.known:
            outcome = find()
            with self.lock:
                self.known[key] = outcome
                self.file.write(json.dumps([key, outcome]) + "\n")
        return self.known[key]


class Comparison:
    def __init__(self, options, version, fence=FENCE):
        self.fence = fence
        self.options = options
        self.version = version
        self.settings = dict(setting.split("=", 1) for setting in options.set)
        self.outcomes = Outcomes(options.cache)
        self.numbers = itertools.count()
        self.thread = threading.local()
        self.baselines = {}

    def bench(self, profile):
        if not hasattr(self.thread, "bench"):
            self.thread.bench = judge.Bench(PREFIX, self.version, self.fence, next(self.numbers))
        self.thread.bench.load(profile, self.settings)
        return self.thread.bench

    def statecheck(self, bench, command, *arguments):
        common = ["--json", "--target", self.version, "--conf", bench.conf]
        common += ["--ignore", "state-filesystem-volatile"]
        return subprocess.run(
            [BUILD / "slurm-statecheck", command, *common, *arguments, bench.state],
            capture_output=True,
            errors="replace",
        )

    def observe(self, bench, profile, job_id, attempt=""):
        """The controller's outcome with the state on the bench."""

        def find():
            if self.options.cached_only:
                raise judge.Undecided("not judged yet")
            remedy = self.options.remedy and self.options.remedy.format(job=job_id).split()
            return bench.judge(job_id, remedy)

        trial = repr((self.version, profile.name, job_id, self.settings, self.options.remedy))
        trial += attempt + CACHE_FORMAT
        state = (bench.state / "job_state").read_bytes()
        return self.outcomes.get(hashlib.sha256(trial.encode() + state).hexdigest()[:32], find)

    def measure_baseline(self, profile):
        largest, _ = max(mutants.read_jobs(MUTATE, profile).items(), key=mutants.size)
        bench = self.bench(profile)
        self.baselines[profile] = outcome = self.observe(bench, profile, largest)
        if outcome["result"] != "starts" or not outcome["took_step"]:
            sys.exit(f"the healthy state in {profile} does not start, or run a step: {outcome}")

    def harm(self, profile, queue, outcome):
        """What went wrong with the jobs of `queue` that does not go wrong with the healthy state;
        empty if nothing."""
        if outcome["result"] != "starts":
            return f"{outcome['result']} at {outcome['stage']}: {outcome['detail']}"
        baseline = self.baselines[profile]
        unsteady = expected.changes(expected.healthy(profile), baseline["jobs"])
        harms = [
            f"{id} {change}"
            for id, change in expected.changes(queue, outcome["jobs"]).items()
            if id not in unsteady and expected.HARMFUL_CHANGE.search(change)
        ]
        harms += [
            f"{id} lost tasks"
            for id, tasks in (outcome["waiting"] or {}).items()
            if tasks < baseline["waiting"].get(id, 0)
        ]
        if outcome["steps_unlisted"] > baseline["steps_unlisted"]:
            harms.append("steps lost")
        return ", ".join(harms)

    def spoiled(self, mutant):
        """A bench that holds the mutant, or None if its change does not apply."""
        bench = self.bench(mutant.profile)
        files = [state / "job_state" for state in (mutant.profile / "state", bench.state)]
        edit = [MUTATE, *files, str(mutant.job_id), *mutant.changes]
        status = subprocess.run(edit, stderr=subprocess.DEVNULL).returncode
        if status not in (0, EXIT_NO_CHANGE):
            sys.exit(f"cannot make {mutant}")
        return None if status else bench

    def confirm(self, mutant):
        """slurmctld has bugs and races of its own, so a harm that nothing predicts must happen
        twice, and not when the same job is used in the healthy state."""
        profile = mutant.profile
        again = self.observe(self.spoiled(mutant), profile, mutant.job_id, "again")
        if not self.harm(profile, expected.spoiled(mutant), again):
            return "not repeated"
        bench = self.bench(profile)
        shutil.copyfile(profile / "state/job_state", bench.state / "job_state")
        healthy = self.observe(bench, profile, mutant.job_id)
        return "missed" if healthy["result"] == "starts" else "own bug"

    def judge_repair(self, mutant):
        bench = self.spoiled(mutant)
        bench.profile = None
        repaired = bench.home / "repaired"
        repair = self.statecheck(bench, "repair", "--output", repaired)
        if repair.returncode == EXIT_CRITICAL:
            return "repair declined", ""
        if repair.returncode:
            return "repair failed", repair.stderr.strip()
        shutil.rmtree(bench.state)
        repaired.rename(bench.state)
        outcome = self.observe(bench, mutant.profile, mutant.job_id, "repair")
        queue = expected.repaired(mutant, json.loads(repair.stdout))
        harm = self.harm(mutant.profile, queue, outcome)
        return "repair harms" if harm else "repaired", harm

    def compare(self, mutant):
        """Returns the mutant's rows: a class, and a detail."""
        bench = self.spoiled(mutant)
        if not bench:
            return []
        check = self.statecheck(bench, "check")
        findings = json.loads(check.stdout)["findings"]
        said = {f"{f['code']}:{f['effect']}" for f in findings if not f.get("ignored")}
        said = " ".join(sorted(said))
        harm = ""
        try:
            outcome = self.observe(bench, mutant.profile, mutant.job_id)
            harm = self.harm(mutant.profile, expected.spoiled(mutant), outcome)
            if check.returncode != EXIT_CRITICAL:
                return [(self.confirm(mutant) if harm else "harmless", f"{said} | {harm}")]
            rows = [("caught" if harm else "false alarm", f"{said} | {harm}")]
            return rows if self.options.no_repair else [*rows, self.judge_repair(mutant)]
        except judge.Undecided as reason:
            return [("undecided", f"{reason} | {harm}")]


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=int, default=2200, help="how many mutants to try; about 93%% apply")
    add("--seed", help="by default the release, so that each release gets other mutants")
    add("--match", default="", help="only mutants whose description matches this pattern")
    add("--mutant", action="append", help="this one alone: 'PROFILE JOB PATH CHANGE...'")
    add("--set", action="append", default=[], help="a line of slurm.conf, KEY=VALUE")
    add("--remedy", help="a command to try on the running controller; {job} is the job's id")
    add("--parallel", type=int, default=16, help="controllers at once")
    add("--cache", default=os.devnull, help="a file that keeps the controller's outcomes")
    add("--cached-only", action="store_true", help="start no controller")
    add("--no-repair", action="store_true")
    return parser.parse_args()


def ready_for_steps(profile):
    """A copy in which the judge may start steps: each job on a node is root's, and has time left.
    A job of scrontab, which no admin can release, is due and short."""
    copy = Path(tempfile.mkdtemp(dir="/run"), *profile.parts[-2:])
    shutil.copytree(profile, copy, copy_function=shutil.copyfile)
    state = copy / "state/job_state"
    for job_id, fields in mutants.read_jobs(MUTATE, profile).items():
        if int(fields["job_state"][2]) & 0xFF in RUNNING_OR_SUSPENDED:
            edit = ["end_time", f"number={FAR_FUTURE}"]
            if fields["user_id"][2] != "0":
                edit += "user_id", "clear", "group_id", "clear"
        elif "details.cron.flags" in fields:
            edit = ["details.begin_time", "number=1", "time_limit", "number=10"]
        else:
            continue
        subprocess.run([MUTATE, state, state, str(job_id), *edit], check=True)
    return copy


def profiles_of(release):
    profiles = [BUILD / "tests/data" / profile.format(release) for profile in PROFILES]
    return {profile.name: ready_for_steps(profile) for profile in profiles if profile.exists()}


def choose_mutants(options, release):
    profiles = profiles_of(release)
    if options.mutant:
        words = [text.split() for text in options.mutant]
        return [mutants.Mutant(profiles[w[0]], int(w[1]), tuple(w[2:])) for w in words]
    every = mutants.in_order(MUTATE, profiles.values(), options.seed or release)
    return [mutant for mutant in every if re.search(options.match, str(mutant))][: options.count]


def slurm_version():
    if not os.environ.get("TRIAGE_ISOLATED"):
        sys.exit(f"{sys.argv[0]} must run under tests/harness/isolated")
    banner = subprocess.check_output([f"{PREFIX}/sbin/slurmctld", "-V"], text=True)
    return re.search(r"\d+\.\d+\.\d+", banner)[0]


def prepare():
    """Returns the controller's version."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return slurm_version()


def print_totals(version, totals):
    print(f"# {version}:", ", ".join(f"{n} {kind}" for kind, n in sorted(totals.items())))


def main():
    options = parse_options()
    version = prepare()
    chosen = choose_mutants(options, version.rpartition(".")[0])
    comparison = Comparison(options, version)
    totals = Counter()
    with ThreadPoolExecutor(options.parallel) as pool:
        list(pool.map(comparison.measure_baseline, {mutant.profile for mutant in chosen}))
        for mutant, rows in zip(chosen, pool.map(comparison.compare, chosen)):
            for kind, detail in rows:
                totals[kind] += 1
                print(kind, mutant, " ".join(detail.split()), sep="\t", flush=True)
    print_totals(version, totals)


if __name__ == "__main__":
    main()
