# SPDX-License-Identifier: GPL-2.0-or-later
"""What a real slurmctld does with a state directory.

The controller starts and lists its jobs. One job gets new steps, is suspended and resumed, or is
released; one of its nodes fails; it is cancelled; all nodes fail; the controller stops. No
slurmd runs: the nodes' ports accept connections and never answer.
"""

import contextlib
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

PATIENCE = 120  # seconds for any one wait
SCHEDULING_PATIENCE = 12

# With any state, slurmctld may stop its script runner just before it mails about a job.
OWN_RACE = "_write_msg: pthread_mutex_lock()"

# These name programs and paths of the cluster that saved the state.
DROPPED_KEYS = "BurstBufferType", "Prolog", "Epilog", "PlugStackConfig", "SlurmctldLogFile"


class Undecided(Exception):
    """A wait ran out, which may only mean that the machine is busy."""


class Ended(Exception):
    """The controller is gone."""


class Bench:
    """A directory and a range of ports, for one controller at a time."""

    def __init__(self, prefix, version, fence, number):
        self.prefix = prefix
        self.release = version.rpartition(".")[0]
        self.fence = fence
        self.home = Path(f"/run/bench{number}")
        self.port = 10000 + 100 * number
        self.conf = self.home / "slurm.conf"
        self.state = self.home / "state"
        self.env = {"SLURM_CONF": str(self.conf), "PATH": f"{prefix}/bin:/usr/bin:/bin"}
        self.node_ports = []
        self.profile = None  # of which all but job_state is here unchanged

    def load(self, profile, settings):
        """Copies a folder of tests/data here. `settings` replace lines of its slurm.conf."""
        if self.profile == profile:
            return
        self.profile = profile
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(profile / "state", self.state, copy_function=shutil.copyfile)
        (self.state / "job_state.old").unlink(missing_ok=True)  # repair must do without it
        for path in profile.glob("*.conf"):
            shutil.copyfile(path, self.home / path.name)
        (self.home / "cgroup.conf").write_text(self.cgroup_conf(self.release))
        own = {
            "StateSaveLocation": self.state,
            "SlurmctldPidFile": self.home / "pid",
            "SlurmctldPort": self.port,
            "AuthType": "auth/none",
            "CredType": "cred/none",
            "MinJobAge": 10**9,
            "MessageTimeout": 100,
            "SlurmctldDebug": "verbose",
            **settings,
        }
        if self.release < "19.05":  # it has no such plugin, so it can start no step here
            del own["CredType"]
        lines = self.conf.read_text().splitlines()
        text = "\n".join(line for line in lines if line.split("=")[0] not in (*own, *DROPPED_KEYS))
        # Without a state, a node takes no work until it has registered.
        text = re.sub(r"Port=170(\d\d)", lambda m: f"Port={self.port + int(m[1])} State=IDLE", text)
        self.node_ports = [int(port) for port in re.findall(r" Port=(\d+)", text)]
        self.conf.write_text("".join(f"{k}={value}\n" for k, value in own.items()) + text + "\n")

    @staticmethod
    def cgroup_conf(release):
        if release < "23.11":
            return ""
        return "CgroupPlugin=cgroup/v1\n" if release == "23.11" else "CgroupPlugin=disabled\n"

    def judge(self, job_id, remedy=None):
        """Returns the outcome, its stage and detail, and the jobs, tasks and steps at the start.

        `remedy` is a command to run first, in place of the new step and the suspension.
        """
        self.profile = None
        with contextlib.ExitStack() as nodes:
            for port in self.node_ports:
                nodes.enter_context(socket.create_server(("127.0.0.1", port)))
            trial = Trial(self)
            try:
                trial.run(job_id, remedy, nodes.close)
            except Ended:
                pass
            finally:
                trial.controller.kill()
                trial.reader.join()
            return trial.outcome()


class Trial:
    """One life of a controller."""

    def __init__(self, bench):
        self.bench = bench
        self.stage = "start"
        self.jobs = None
        self.waiting = None
        self.steps = None
        self.took_step = False
        self.log = ""
        self.has_ended = False
        self.news = threading.Condition()
        self.controller = subprocess.Popen(
            [f"{bench.prefix}/sbin/slurmctld", "-D"],
            env={**bench.env, "LD_PRELOAD": str(bench.fence)},
            cwd=bench.home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.pidfd = os.pidfd_open(self.controller.pid)
        self.reader = threading.Thread(target=self.read_log)
        self.reader.start()

    def read_log(self):
        while text := self.controller.stdout.read1():
            with self.news:
                self.log += text.decode(errors="replace")
                self.news.notify()
        self.controller.wait()
        with self.news:
            self.has_ended = True
            self.news.notify()

    def await_log(self, pattern, seconds=PATIENCE):
        with self.news:
            seen = self.news.wait_for(
                lambda: self.has_ended or re.search(pattern, self.log), seconds
            )
        if self.has_ended:
            raise Ended
        return seen

    def command(self, *words, script="", until=None):
        """Runs a client to its end, or until its output matches."""
        with subprocess.Popen(
            words,
            env=self.bench.env,
            cwd=self.bench.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        ) as client:
            try:
                with contextlib.suppress(BrokenPipeError):
                    client.stdin.write(script.encode())
                client.stdin.close()
                return self.read_client(client.stdout, until)
            finally:
                client.kill()

    def read_client(self, stream, until):
        output = ""
        deadline = time.monotonic() + PATIENCE
        while not (until and re.search(until, output)):
            ready = select.select([stream, self.pidfd], [], [], max(0, deadline - time.monotonic()))
            if self.pidfd in ready[0]:
                raise Ended
            if not ready[0]:
                raise Undecided(f"{self.stage}: {output[-300:]}")
            chunk = stream.read(1 << 16)
            if not chunk:
                break
            output += chunk.decode(errors="replace")
        return output

    def scontrol(self, *commands):
        script = "".join(f"{command}\n" for command in commands)
        return self.command("scontrol", "--all", "--details", "--oneliner", script=script)

    def survey(self):
        # scontrol may itself fail on what it shows, so the queue is read by squeue.
        squeue = "squeue", "--all", "--noheader"
        queue = self.command(*squeue, "--array", "--states=all", "--format=job %A %T")
        jobs = dict(re.findall(r"^job (\d+) (.*)$", queue, re.M))
        if not jobs and "error" in queue:
            self.reader.join(PATIENCE)
            raise Ended if self.has_ended else Undecided(queue)
        self.jobs = jobs
        # The tasks that wait in an array's head share its id.
        self.waiting = Counter(re.findall(r"^job (\d+) PENDING$", queue, re.M))
        self.stage = "show"
        steps = self.command(*squeue, "--steps", "--format=step %i")
        self.steps = len(re.findall(r"^step ", steps, re.M))
        return self.scontrol("show step", "show node", "show job")

    def use(self, job_id):
        state = self.jobs.get(str(job_id))
        self.stage = "resume"
        if state == "SUSPENDED":
            self.scontrol(f"resume {job_id}")
        if state in ("RUNNING", "SUSPENDED"):
            self.stage = "new-step"
            # Only a step with cores of its own reads which cores are in use.
            for sharing in "--overlap", "--exact":
                self.took_step |= "launching" in self.command(
                    *("srun", "-v", f"--jobid={job_id}", sharing, "--immediate", "--mem=0"),
                    *("--ntasks=1", "--nodes=1", "true"),
                    until="launching|Waiting|temporarily disabled|pending|queued",
                )
            self.stage = "suspend"
            self.scontrol(f"suspend {job_id}", f"resume {job_id}")
        elif state != "COMPLETING":
            self.stage = "release"
            self.scontrol(
                *([] if state == "PENDING" else [f"requeue {job_id}"]),
                f"update JobId={job_id} StartTime=now Dependency=",
                f"release {job_id}",
            )
            # It may never be able to start.
            self.await_log(f"(Started|Allocate) JobId={job_id}[ _+]", SCHEDULING_PATIENCE)

    def run(self, job_id, remedy, close_nodes):
        if not self.await_log("Running as primary"):
            raise Undecided(self.stage)
        shown = self.survey()
        if remedy:
            self.stage = "remedy"
            self.command(*remedy)
        else:
            self.use(job_id)
        nodes = re.findall(r"^(?:scontrol: )*NodeName=(\S+)", shown, re.M)
        held = re.search(rf"JobId={job_id} .* BatchHost=(\S+)", shown)
        # A node other than the first, so that a --no-kill job outlives it.
        second = re.search(rf"JobId={job_id} .*? NodeList=(\w+)\[\d+[-,](\d+)", shown)
        if second or held:
            self.stage = "node-down"
            node = second[1] + second[2] if second else held[1]
            self.scontrol(f"update NodeName={node} State=DOWN Reason=gone")
        self.stage = "cancel"
        # A schedule is read only when its job ends uncancelled.
        if not re.search(rf"JobId={job_id} .* CrontabSpec=", shown):
            self.command("scancel", *["--cron"] * (self.bench.release >= "23.02"), str(job_id))
        self.stage = "all-down"
        self.scontrol(f"update NodeName={','.join(nodes) or 'ALL'} State=DOWN Reason=gone")
        self.stage = "stop"
        close_nodes()
        self.controller.terminate()
        self.reader.join(PATIENCE)
        if not self.has_ended:
            raise Undecided(self.stage)

    def outcome(self):
        os.close(self.pidfd)
        self.controller.stdout.close()
        status = self.controller.returncode
        log = self.log
        fatal = re.search(r"fatal: .*", log)
        if fatal and self.stage == "stop" and OWN_RACE in fatal[0]:
            status, fatal = 0, None
        stack = re.search(r"fence: (\w+)\n((?:.*\[0x\w+\]\n)*)", log)
        if stack:
            result, detail = stack[1], " ".join(re.findall(r"^(/\S+\(\S*\))", stack[2], re.M)[2:8])
        elif status == -signal.SIGKILL:
            result, detail = "spins", ""
        elif status < 0:
            result, detail = "crash", f"{signal.Signals(-status).name} {log[-200:]}"
        elif status or fatal:
            result, detail = "fatal", fatal[0] if fatal else log[-200:]
        else:
            result, detail = "starts", ""
        # The loader logs each step that it reads, even one that the controller then deletes. Only
        # a job's own line names its association. A purged job has the id 4294967294.
        loaded_steps = len(re.findall(r"Recovered JobId=(?!4294967294)(?!.* Assoc=)", log))
        return {
            "result": result,
            "stage": self.stage,
            "detail": detail,
            "jobs": self.jobs,
            "waiting": self.waiting,
            "steps_unlisted": 0 if self.steps is None else loaded_steps - self.steps,
            "took_step": self.took_step,
        }
