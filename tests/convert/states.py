# SPDX-License-Identifier: GPL-2.0-or-later
"""The real states of tests/data, their conversion, and the fields in which two states differ."""

import json
import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
DATA = BUILD / "tests/data"
RELEASES = sorted(path.name for path in DATA.glob("extras/*") if path.name >= "22.05")
# What `dump` adds to a record, or works out from it.
NOT_FIELDS = "offset", "length", "state_flags", "state", "display_id"
FILES = (
    *("job_state", "node_state", "part_state", "resv_state", "trigger_state", "last_tres"),
    *("assoc_mgr_state", "assoc_usage", "qos_usage", "fed_mgr_state", "last_config_lite"),
    "burst_buffer_lua_state",
)


def statecheck(*words):
    """Returns the JSON. Only a verdict on the result may be other than OK."""
    command = [BUILD / "slurm-statecheck", words[0], "--json", *words[1:]]
    result = subprocess.run(command, capture_output=True, errors="replace")
    if result.returncode not in (0, 2):
        raise RuntimeError(f"{command}: {result.stderr}")
    return json.loads(result.stdout)


def profile(release, name):
    """The folder of that state, or None."""
    return next(DATA.glob(f"*/{release}/{name}"), None)


def convert(state, release, output, *options):
    return statecheck("convert", "--target", release, "--output", output, *options, state)


def changed_jobs(*plans):
    return {job["job_id"] for plan in plans for job in plan["jobs"]}


def read(state):
    """Every field of every file. Jobs are keyed by id."""
    files = {name: statecheck("dump", state / name) for name in FILES if (state / name).exists()}
    jobs = files["job_state"]["jobs"]
    files["job_state"]["jobs"] = {
        job["job_id"]: {key: job[key] for key in job if key not in NOT_FIELDS} for job in jobs
    }
    return files


def differences(one, other, path=""):
    """Yields the path, without subscripts or ids, and the two values."""
    if isinstance(one, dict) and isinstance(other, dict):
        for key in {**one, **other}:
            inner = path if isinstance(key, int) else f"{path}.{key}".lstrip(".")
            yield from differences(one.get(key), other.get(key), inner)
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for pair in zip(one, other):
            yield from differences(*pair, path)
    elif one != other:
        yield path, one, other
