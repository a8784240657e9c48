#!/usr/bin/env python3
"""Crashes the slurmctld of $SLURM_PREFIX with the corpus's cases and with mutants. Each core is
given to `postmortem` beside the healthy state. Each crashing mutant is given to `repair --rehearse`
with every rule ignored, and the result to the differential's judge.

Run it under tests/harness/isolated, with BUILD_DIR set. docs/postmortem.md describes the method.
"""

import argparse
import csv
import json
import resource
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "differential"))

import compare  # noqa: E402
import judge  # noqa: E402

STATECHECK = compare.BUILD / "slurm-statecheck"
CORPUS = compare.BUILD / "tests/data/corpus"


def every_rule():
    rows = subprocess.check_output([STATECHECK, "explain"], text=True).splitlines()[1:]
    codes = [row.split()[0] for row in rows if len(row.split()) == 2]
    return ",".join(code for code in codes if not code.startswith(("rehearsal-", "check-failed")))


def read_core(bench, profile, job_id):
    """`job_id` is None for a fault that lies in no job."""
    core = next(bench.home.rglob("core*"), None)
    if not core:
        return "no core", ""
    command = [STATECHECK, "postmortem", "--json", "--core", core, profile / "state"]
    crash = json.loads(subprocess.run(command, capture_output=True).stdout)["crash"]
    core.unlink()
    detail = f"{crash['certainty']} {crash['job_ids']} step {crash['step']}"
    if crash["job_ids"]:
        return "named" if crash["job_ids"] == [job_id] else "NAMED WRONGLY", detail
    return "not named" if job_id else "rightly no job", detail


def try_case(comparison, case):
    profile = CORPUS / comparison.version.rpartition(".")[0] / "basic"
    bench = comparison.bench(profile)
    targets = (profile / "damaged/targets.txt").read_text().splitlines()
    job_id = next((int(line.split()[1]) for line in targets if line.split()[0] == case), None)
    if job_id:
        shutil.copyfile(profile / f"damaged/{case}.job_state", bench.state / "job_state")
    else:
        edits = dict(line.partition("|")[::2] for line in (CORPUS / "edits.txt").open())
        subprocess.run(["bash", "-c", edits[case]], cwd=bench.home, check=True)
    bench.judge(job_id or 1)
    kind, detail = read_core(bench, profile, job_id)
    return [(f"case {kind}", detail)]


def cure(comparison, mutant, rules):
    bench = comparison.spoiled(mutant)
    bench.profile = None
    repaired = bench.home / "repaired"
    options = ["--rehearse", "--slurmctld", f"{compare.PREFIX}/sbin/slurmctld", "--ignore", rules]
    repair = comparison.statecheck(bench, "repair", *options, "--output", repaired)
    if not repair.stdout:
        return "repair failed", repair.stderr
    jobs = {job["job_id"]: job["actions"] for job in json.loads(repair.stdout)["jobs"]}
    if not jobs:
        return "rehearsal does not crash", ""
    if set(jobs) != {mutant.job_id}:
        return "other jobs changed", str(jobs)
    shutil.rmtree(bench.state)
    repaired.rename(bench.state)
    outcome = bench.judge(mutant.job_id)
    if outcome["result"] != "starts":
        return "crashes later", f"{jobs} {outcome['stage']}"
    return "cured", str(jobs)


def try_mutant(comparison, mutant, rules):
    bench = comparison.spoiled(mutant)
    # The rules only save time here: of the mutants that they pass, next to none crash.
    if not bench or '"crashes"' not in comparison.statecheck(bench, "check").stdout:
        return []
    outcome = bench.judge(mutant.job_id)
    if outcome["result"] != "crash":
        return []
    kind, detail = read_core(bench, mutant.profile, mutant.job_id)
    rows = [(f"mutant {kind}", f"{detail}, at {outcome['stage']}")]
    return [*rows, cure(comparison, mutant, rules)] if rules else rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=4000, help="how many mutants to look at")
    parser.add_argument("--match", default="", help="only mutants whose description matches")
    parser.add_argument("--parallel", type=int, default=8, help="controllers at once")
    parser.add_argument("--no-repair", action="store_true")
    parser.set_defaults(mutant=None, seed=None, set=[], cache="/dev/null")
    options = parser.parse_args()
    version = compare.slurm_version()
    resource.setrlimit(resource.RLIMIT_CORE, (resource.RLIM_INFINITY,) * 2)
    release = version.rpartition(".")[0]
    comparison = compare.Comparison(options, version, fence="")
    rules = None if options.no_repair else every_rule()
    with (CORPUS / "outcomes.tsv").open() as file:
        cases = [
            row["case"]
            for row in csv.DictReader(file, delimiter="\t")
            if (row["release"], row["profile"], row["outcome"]) == (release, "basic", "crash")
        ]

    def attempt(subject):
        try:
            if isinstance(subject, str):
                return try_case(comparison, subject)
            return try_mutant(comparison, subject, rules)
        except judge.Undecided as reason:
            return [("undecided", str(reason))]

    subjects = cases + compare.choose_mutants(options, release)
    totals = Counter()
    with ThreadPoolExecutor(options.parallel) as pool:
        for subject, rows in zip(subjects, pool.map(attempt, subjects)):
            for kind, detail in rows:
                totals[kind] += 1
                print(kind, subject, " ".join(detail.split()), sep="\t", flush=True)
    compare.print_totals(version, totals)


if __name__ == "__main__":
    main()
