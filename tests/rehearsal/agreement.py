"""Compares the rehearsal and the plain check with a real start, for each edit of edits.py.

Run it through `agreement`, which builds the site.
It prints each disagreement, and fails if there is one.
"""

import argparse
import collections
import json
import os
import pathlib
import signal
import subprocess
import sys
import time

import edits

SITE = pathlib.Path(os.environ["CLUSTER"])
SECONDS_ALIVE = 2
SECONDS_TO_START = 90
RESTORE = "rm -rf ./*.conf ./*.lua ./*.yaml state linked && cp -a kept/* ."
RUNNING_JOBS = {1, 2, 3}


def shell(command):
    subprocess.run(["bash", "-c", command], cwd=SITE, check=False, stdout=subprocess.DEVNULL)


def jobs_that_stopped():
    """Returns None if the controller cannot be asked."""
    try:
        answer = subprocess.run(
            ["squeue", "--all", "--noheader", "--states=running", "--format=%A"],
            capture_output=True,
            text=True,
            timeout=20,
            check=True,
        )
    except subprocess.SubprocessError:
        return None
    return sorted(RUNNING_JOBS - set(map(int, answer.stdout.split())))


def start_really():
    """Starts slurmctld unsealed, beside the site's slurmdbd."""
    log = SITE / "log/real.out"
    with log.open("w") as output:
        controller = subprocess.Popen(
            ["slurmctld", "-D", "-v"],
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    deadline = time.monotonic() + SECONDS_TO_START
    is_ready = False
    while controller.poll() is None and time.monotonic() < deadline:
        if not is_ready and b"Running as primary" in log.read_bytes():
            is_ready, deadline = True, time.monotonic() + SECONDS_ALIVE
        time.sleep(0.1)
    status = controller.poll()
    stopped = jobs_that_stopped() if is_ready and status is None else None
    try:
        os.killpg(controller.pid, signal.SIGKILL)
    except ProcessLookupError:
        pass
    controller.wait()
    if status is None:
        return {"outcome": "starts" if is_ready else "hangs", "stopped": stopped}
    errors = [
        line
        for line in log.read_text(errors="replace").splitlines()
        if "fatal" in line or "error" in line
    ]
    return {"outcome": "crashes" if status < 0 else "refuses", "said": errors[-1:]}


def statecheck(user, *words):
    command = [
        "setpriv",
        f"--reuid={user}",
        f"--regid={user}",
        "--init-groups",
        "slurm-statecheck",
        *words,
        "--json",
    ]
    return json.loads(subprocess.run(command, cwd="/", stdout=subprocess.PIPE, check=False).stdout)


def alarms(report):
    return [
        f"{finding['code']}: {finding['message']}"
        for finding in report["findings"]
        if finding["effect"] in ("refuses-to-start", "crashes", "unknown")
    ]


def faults(real, plain, rehearsed):
    if real["outcome"] == "starts" and alarms(plain):
        yield f"the plain check raises a false alarm: {alarms(plain)}"
    if not rehearsed:
        return
    rehearsal = rehearsed.get("rehearsal", {})
    if rehearsal.get("outcome") != real["outcome"]:
        yield (
            f"the rehearsal says {rehearsal.get('outcome')}:"
            f" {rehearsal.get('message') or alarms(rehearsed)}"
        )
    elif real.get("stopped") is not None:
        changed = {
            job["job_id"]
            for job in rehearsal["jobs_changed"]
            if not (job["to"] or "").startswith("RUNNING")
        }
        if sorted(changed & RUNNING_JOBS) != real["stopped"]:
            yield f"the rehearsal changes {rehearsal['jobs_changed']}"


def read_cache(path):
    lines = path.read_text().splitlines() if path and path.exists() else []
    return dict(map(json.loads, lines))


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="just these edits")
    parser.add_argument(
        "--cache", type=pathlib.Path, help="a file in which to keep what slurmctld did"
    )
    parser.add_argument("--plain", action="store_true", help="judge only the plain check")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    version = subprocess.check_output(["slurmctld", "-V"], text=True).split()[-1]
    cache = read_cache(arguments.cache)
    counts = collections.Counter()
    for number, (is_harmless, edit) in enumerate(edits.edits(arguments.seed, arguments.count)):
        if arguments.only and number not in arguments.only:
            continue
        shell(f"{RESTORE}; {edit}")
        plain = statecheck("root")
        # SlurmUser cannot stand in for root where only root may read a file.
        user = "slurm" if number % 4 >= 2 and "chmod" not in edit else "root"
        rehearsed = (
            None
            if arguments.plain
            else statecheck(user, "rehearse", "--hang-after", str(SECONDS_TO_START))
        )
        key = f"{version} {edit}"
        real = cache.get(key) or start_really()
        if arguments.cache and key not in cache:
            with arguments.cache.open("a") as file:
                print(json.dumps([key, real]), file=file)

        counts["edits"] += 1
        counts[
            f"{'harmless' if is_harmless else 'other'} edits where slurmctld {real['outcome']}"
        ] += 1
        counts["failed starts that the plain check foresees"] += real[
            "outcome"
        ] != "starts" and bool(alarms(plain))
        for fault in faults(real, plain, rehearsed):
            counts["disagreements"] += 1
            print(
                f"edit {number}, as {user}: {edit}\n  slurmctld: {real}\n  but {fault}", flush=True
            )
    print(f"Slurm {version}, seed {arguments.seed}")
    for name in sorted({*counts, "disagreements"}):
        print(f"{counts[name]:5} {name}")
    return 1 if counts["disagreements"] else 0


if __name__ == "__main__":
    sys.exit(main())
