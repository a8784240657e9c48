"""Seeded edits of the configuration at the site of site.bash, as shell commands for its directory.

Every second one is meant to be harmless. What an edit really does is for slurmctld to say.
"""

import random
import shlex

SETTINGS = {
    "AccountingStorageEnforce": ["safe", "associations,qos", "all", "limits,nosteps"],
    "AccountingStorageTRES": [
        "gres/gpu,gres/gpu:a100",
        "gres/gpu,license/matlab",
        "gres/gpu,fs/lustre",
    ],
    "AccountingStoreFlags": ["job_comment", "job_script,job_env"],
    "BatchStartTimeout": ["20", "120"],
    "CommunicationParameters": ["NoCtldInAddrAny", "NoAddrCache", "block_null_hash"],
    "CompleteWait": ["0", "32"],
    "CpuFreqGovernors": ["OnDemand,Performance"],
    "DebugFlags": ["Backfill", "Gres,Priority", "NO_CONF_HASH"],
    "DependencyParameters": ["kill_invalid_depend", "max_depend_depth=20"],
    "DisableRootJobs": ["YES", "no"],
    "EnforcePartLimits": ["ALL", "ANY", "NO"],
    "FairShareDampeningFactor": ["2"],
    "FirstJobId": ["1000", "500000"],
    "HealthCheckInterval": ["300"],
    "HealthCheckNodeState": ["ANY,CYCLE", "IDLE"],
    "InactiveLimit": ["0", "600"],
    "JobAcctGatherFrequency": ["30", "task=15"],
    "JobAcctGatherType": ["jobacct_gather/linux"],
    "JobRequeue": ["0", "1"],
    "KillWait": ["30", "120"],
    "Licenses": ["matlab:8", "matlab:4,ansys:20"],
    "LogTimeFormat": ["iso8601", "rfc5424", "short", "thread_id", "clock"],
    "MaxArraySize": ["10001", "50k"],
    "MaxJobCount": ["50000"],
    "MaxStepCount": ["1000"],
    "MCSPlugin": ["mcs/account", "mcs/user"],
    "MessageTimeout": ["20", "60"],
    "MinJobAge": ["2", "600"],
    "OverTimeLimit": ["5", "UNLIMITED"],
    "PriorityDecayHalfLife": ["14-0", "7-00:00:00"],
    "PriorityFlags": ["NO_FAIR_TREE", "MAX_TRES", "SMALL_RELATIVE_TO_TIME"],
    "PriorityType": ["priority/basic"],
    "PriorityWeightAge": ["1000"],
    "PriorityWeightTRES": ["CPU=1000,GRES/gpu=3000"],
    "PrivateData": ["jobs,usage", "nodes,partitions,reservations"],
    "PropagateResourceLimitsExcept": ["MEMLOCK"],
    "ReturnToService": ["0", "1"],
    "SchedulerParameters": [
        "bf_continue,bf_window=4320",
        "defer",
        "bf_max_job_test=1000,max_rpc_cnt=150",
    ],
    "SchedulerType": ["sched/builtin", "sched/backfill"],
    "SelectTypeParameters": ["CR_CPU_Memory", "CR_Core_Memory,CR_ONE_TASK_PER_CORE"],
    "SlurmctldDebug": ["quiet", "error", "debug3"],
    "SlurmctldParameters": ["enable_configless", "idle_on_node_suspend", "cloud_dns"],
    "SlurmctldPort": ["6820", "6830-6833"],
    "SlurmctldSyslogDebug": ["info"],
    "SlurmdTimeout": ["0", "1", "600"],
    "TaskPlugin": ["task/affinity"],
    "TreeWidth": ["16", "65533"],
    "UnkillableStepTimeout": ["180"],
    "UsePAM": ["0"],
    "VSizeFactor": ["110"],
}
PARTITION_SETTINGS = {
    "AllowAccounts": ["physics", "ALL"],
    "AllowGroups": ["alice,bob"],
    "AllowQos": ["normal,short"],
    "DefaultTime": ["30"],
    "DefMemPerNode": ["1000"],
    "ExclusiveUser": ["NO"],
    "GraceTime": ["60"],
    "Hidden": ["YES"],
    "MaxNodes": ["2"],
    "OverSubscribe": ["NO", "FORCE:2"],
    "PriorityTier": ["10"],
    "TRESBillingWeights": ["CPU=1.0,Mem=0.25G,GRES/gpu=2.0"],
    "LLN": ["YES"],
}
NODE_SETTINGS = {
    "Weight": ["10"],
    "TmpDisk": ["1000"],
    "MemSpecLimit": ["512"],
    "CoreSpecCount": ["1"],
}
PROGRAMS = [
    "PrologSlurmctld",
    "EpilogSlurmctld",
    "SlurmctldPrimaryOnProg",
    "SlurmctldPrimaryOffProg",
    "MailProg",
    "ResvProlog",
    "ResvEpilog",
    "RebootProgram",
    "Prolog",
    "Epilog",
    "HealthCheckProgram",
]
PLUGINS = {
    "AuthType": "auth/munge",
    "CredType": "cred/munge",
    "JobSubmitPlugins": "lua",
    "JobCompType": "jobcomp/none",
    "PreemptType": "preempt/none",
    "PriorityType": "priority/multifactor",
    "SchedulerType": "sched/backfill",
    "SelectType": "select/cons_tres",
    "TopologyPlugin": "topology/tree",
    "BurstBufferType": "burst_buffer/lua",
    "JobAcctGatherType": "jobacct_gather/linux",
    "ProctrackType": "proctrack/linuxproc",
    "MpiDefault": "pmi2",
    "AccountingStorageType": "accounting_storage/slurmdbd",
    "TaskPlugin": "task/affinity",
}
OF_OTHER_RELEASES = [
    "FastSchedule=0",
    "FastSchedule=1",
    "CacheGroups=0",
    "CheckpointType=checkpoint/none",
    "CryptoType=crypto/munge",
    "AccountingStorageLoc=slurm_acct_db",
    "AccountingStoreJobComment=YES",
    "SallocDefaultCommand=bash",
    "MemLimitEnforce=no",
    "SchedulerPort=7321",
    "DefaultStorageHost=db",
    "JobCredentialPrivateKey=/etc/key",
    "SelectType=select/cons_res",
    "TopologyPlugin=topology/3d_torus",
    "TopologyPlugin=topology/flat",
    "RoutePlugin=route/topology",
    "PowerPlugin=power/none",
    "LaunchType=launch/slurm",
    "TLSType=tls/none",
    "HashPlugin=hash/sha3",
    "MaxBatchRequeue=5",
    "ExtSensorsType=ext_sensors/none",
    "GetEnvTimeout=5",
    "CoreSpecPlugin=core_spec/none",
    "JobContainerType=job_container/none",
    "SwitchType=switch/generic",
]
BAD_VALUES = ["", "-1", "yes please", "1,5", "12x", "99999999999", "on", "1:2:3:4:5", '"open']
PLACES = [
    ("slurm.conf", "^NodeName=cn2 ", NODE_SETTINGS),
    ("slurm.conf", "^PartitionName=", PARTITION_SETTINGS),
    ("partitions.conf", "^PartitionName=", PARTITION_SETTINGS),
]


def quote(text):
    """One word for the shell, in which @HERE@ stands for the site's directory."""
    return '"$PWD"'.join(map(shlex.quote, text.split("@HERE@")))


def append(file, *lines):
    return f"printf '%s\\n' {' '.join(map(quote, lines))} >>{file}"


def put(*settings):
    """Sets keys of slurm.conf, in place of the lines that had them."""
    return (
        f"sed -i '{'; '.join('/^' + s.split('=')[0] + '=/d' for s in settings)}' slurm.conf; "
        + append("slurm.conf", *settings)
    )


def extend(file, line, words):
    return f"sed -i {shlex.quote(f'/{line}/s|$| {words}|')} {file}"


def pick(chance, table):
    key = chance.choice(sorted(table))
    return key, chance.choice(table[key])


def misspell(chance, word):
    at = chance.randrange(1, len(word) - 1)
    return chance.choice(
        [
            word[:at] + word[at + 1:],
            word[:at] + word[at] + word[at:],
            word + "s",
            word[:at] + word[at + 1] + word[at] + word[at + 2:],
        ]
    )


def power_saving(program):
    return put(f"SuspendProgram={program}", f"ResumeProgram={program}", "SuspendTime=600")


def harmless(chance):
    key, value = pick(chance, SETTINGS)
    file, line, table = chance.choice(PLACES)
    number = chance.randrange(10, 99)
    return chance.choice(
        [put(f"{key}={value}")] * 14
        + [
            put(f"{key}={value}", "=".join(pick(chance, SETTINGS))),
            put(f"{key}={value}").replace(f"{key}={value}", f"'{key.lower()} = {value}  # why'"),
            append("slurm.conf", f"{key}=\\", value),
            append("more.conf", f"{key}={value}")
            + "; "
            + append("slurm.conf", "include more.conf"),
            extend(file, line, "=".join(pick(chance, table))),
            extend(file, line, "=".join(pick(chance, table))),
            extend(file, line, "=".join(pick(chance, table))),
            put(f"{chance.choice(PROGRAMS)}=/bin/true"),
            put(f"{chance.choice(PROGRAMS)}=/bin/false"),
            power_saving("/bin/true") + f" # {number}",
            append("slurm.conf", f"NodeName=new[1-{number}] NodeAddr=127.0.1.[1-{number}] CPUs=4")
            + "; "
            + append("topology.conf", f"SwitchName=more Nodes=new[1-{number}]"),
            append(
                "slurm.conf",
                f"NodeName=spare[1-{number}] State={chance.choice(['FUTURE', 'CLOUD'])}",
            ),
            append(
                "partitions.conf", f"PartitionName=p{number} Nodes=cn[2-3] MaxTime={number}:00:00"
            ),
            append(
                "slurm.conf", "NodeSet=quick Feature=fast", f"PartitionName=q{number} Nodes=quick"
            ),
            f"sacctmgr -i add qos new{number} >/dev/null; "
            + append("partitions.conf", f"PartitionName=r{number} Nodes=cn1 QOS=new{number}"),
            put(
                f"Licenses=matlab:4,tool{number}:2",
                f"AccountingStorageTRES=gres/gpu,license/tool{number}",
            ),
            append("slurm.conf", f"SlurmctldHost=standby(192.0.2.{number})"),
            put("JobCompType=jobcomp/filetxt", f"JobCompLoc=@HERE@/log/done{number}.txt"),
            put("JobCompType=jobcomp/script", "JobCompLoc=/bin/true") + f" # {number}",
            put(
                "SlurmctldLogFile="
                + chance.choice(["/dev/null", "/dev/stdout", "@HERE@/log/other.log"])
            ),
            put("SlurmSchedLogLevel=1", f"SlurmSchedLogFile=@HERE@/log/sched{number}.log"),
            put(
                "PreemptType=preempt/" + chance.choice(["qos", "partition_prio"]),
                "PreemptMode=" + chance.choice(["REQUEUE", "CANCEL", "SUSPEND,GANG"]),
            ),
            append("gres.conf", f"NodeName=other{number} Name=gpu File=/dev/nvidia[0-3]"),
            append(
                "cgroup.conf",
                chance.choice(
                    ["ConstrainCores=yes", "ConstrainRAMSpace=yes", "AllowedRAMSpace=98"]
                ),
            ),
            append(
                "job_submit.lua",
                chance.choice(
                    [
                        f'slurm.log_info("loaded {number}")',
                        'HOST = io.popen("hostname"):read("*l"):upper()',
                        (
                            f'assert(io.open("/run/cluster/log/submit{number}.log",'
                            ' "a")):write("loaded")'
                        ),
                        (
                            'local name = os.tmpname(); os.execute("date >" .. name);'
                            " assert(io.open(name):read()); os.remove(name)"
                        ),
                    ]
                ),
            ),
            "sed -i 's/$/\\r/' "
            + chance.choice(["slurm.conf", "partitions.conf", "topology.conf", "gres.conf"]),
            "f={}; mv $f real.$f; ln -s real.$f $f".format(
                chance.choice(["slurm.conf", "topology.conf", "job_submit.lua"])
            ),
            "ln -sfn state linked; "
            + put("StateSaveLocation=@HERE@/linked" + chance.choice(["", "/", "/../state"])),
        ]
    )


def harmful(chance):
    key, value = pick(chance, SETTINGS)
    file, line, table = chance.choice(PLACES)
    inner_key, inner_value = pick(chance, table)
    kind = chance.choice(sorted(PLUGINS))
    any_file = chance.choice(
        ["slurm.conf", "partitions.conf", "topology.conf", "gres.conf", "job_submit.lua"]
    )
    nowhere = chance.choice(["/srv/absent/file", "/etc/hostname", "/etc", "relative/file"])
    return chance.choice(
        [
            put(f"{misspell(chance, key)}={value}"),
            put(f"{key}={misspell(chance, value + 'ab')}"),
            put(f"{key}={chance.choice(BAD_VALUES)}"),
            put(f"{key}={chance.choice(BAD_VALUES)}"),
            append("slurm.conf", f"{key}{chance.choice([': ', ' ', '=='])}{value}"),
            extend(file, line, f"{misspell(chance, inner_key)}={inner_value}"),
            extend(file, line, f"{inner_key}={chance.choice(BAD_VALUES)}"),
            put(f"{kind}={misspell(chance, PLUGINS[kind])}"),
            put(chance.choice(OF_OTHER_RELEASES)),
            put(chance.choice(OF_OTHER_RELEASES)),
            put(f"{chance.choice(PROGRAMS[:4])}={nowhere}"),
            power_saving(nowhere),
            put(
                f"JobCompType=jobcomp/{chance.choice(['filetxt', 'script', 'lua'])}",
                f"JobCompLoc={nowhere}",
            ),
            put(
                f"{chance.choice(['SlurmctldLogFile', 'SlurmctldPidFile', 'PluginDir'])}="
                + chance.choice(["/srv/absent/file", "/etc", "/etc/hostname/file"])
            ),
            put(
                "StateSaveLocation="
                + chance.choice(["/srv/absent/state", "/usr/share", "/etc/hostname"])
            ),
            put(
                chance.choice(
                    [
                        "SlurmUser=slrum",
                        "SlurmdUser=nobody2",
                        "ClusterName=other",
                        "SlurmctldHost=other",
                        "SlurmctldPort=3306",
                        "AuthInfo=socket=/run/absent",
                        "AuthAltTypes=auth/jwt",
                        "PreemptType=preempt/qos",
                        "PreemptMode=SUSPEND",
                        "DefMemPerNode=100",
                        "GresTypes=nic",
                        "SelectType=select/linear",
                        "Licenses=matlab:many",
                        "AccountingStorageTRES=gpu",
                        "PriorityWeightTRES=GRES/fpga=10",
                        "MaxNodeCount=2",
                        "BurstBufferType=burst_buffer/lua",
                    ]
                )
            ),
            append(
                "partitions.conf",
                chance.choice(
                    [
                        "PartitionName=debug Nodes=cn3",
                        "PartitionName=far Nodes=cn[1-9]",
                        "PartitionName=q Nodes=cn1 QOS=absent",
                        "PartitionName=w Nodes=cn1 TRESBillingWeights=GRES/fpga=1",
                        "PartitionName=t Nodes=cn[2-1]",
                        "PartitionName=a Nodes=cn1 AllowQos=absent",
                        "PartitionName=s Nodes=cn1 State=OPEN",
                    ]
                ),
            ),
            append(
                "slurm.conf",
                chance.choice(
                    [
                        "NodeName=cn2 CPUs=4",
                        "NodeName=x[1-3] NodeAddr=127.0.2.[1-2]",
                        "DownNodes=absent",
                        "DownNodes=cn[1-2]",
                        "NodeName=x NodeAddr=127.0.2.1 State=ASLEEP",
                        "NodeName=x NodeAddr=127.0.2.1 Gres=fpga:1",
                        "NodeName=x NodeAddr=127.0.2.1 CPUs=3 Sockets=2 CoresPerSocket=4",
                        "NodeSet=cn1 Nodes=cn2",
                    ]
                ),
            ),
            append(
                "topology.conf",
                chance.choice(
                    [
                        "SwitchName=left Nodes=cn3",
                        "SwitchName=far Switches=absent",
                        "SwitchName=bare",
                        "Switch=s Nodes=cn1",
                        "SwitchName=both Nodes=cn1 Switches=left",
                        "SwitchName=ghost Nodes=absent",
                        "BlockName=b Nodes=cn1",
                    ]
                ),
            ),
            append(
                "gres.conf",
                chance.choice(
                    [
                        "Name=gpu Fille=/dev/null",
                        "Name=fpga Count=1",
                        "Name=gpu Count=lots",
                        "AutoDetect=magic",
                        "gpu 2",
                        "Name=gpu File=/dev/null Cores=first",
                    ]
                ),
            ),
            append(
                "cgroup.conf",
                chance.choice(
                    [
                        "ConstrainKmemSpace=no",
                        "CgroupAutomount=yes",
                        "TaskAffinity=no",
                        "ConstrainCores=maybe",
                        "Constrain",
                    ]
                ),
            ),
            append(
                "job_submit.lua",
                chance.choice(
                    [
                        "end",
                        'require("absent")',
                        'error("not yet")',
                        "slurm_job_modify = nil",
                        "x = = 1",
                        'assert(io.open("/etc/submit.log", "a"))',
                        'dofile("/etc/absent.lua")',
                    ]
                ),
            ),
            f"truncate --size=-{chance.randrange(2, 40)} {any_file}",
            (
                "sed -i"
                f" '{chance.randrange(1, 4)}s/./{chance.choice(['', ' ', '[', '='])}"
                f"/{chance.randrange(1, 25)}'"
                f" {any_file}"
            ),
            f"sed -i {chance.randrange(1, 30)}d slurm.conf",
            chance.choice(
                [f"chmod 600 {any_file}"] * 4
                + [f": >{any_file}"] * 4
                + ["rm job_submit.lua", "rm topology.conf"]
            ),
        ]
    )


def edits(seed, count):
    """Returns `count` different pairs of whether it is meant to be harmless, and the command."""
    chance = random.Random(seed)
    found = {}
    while len(found) < count:
        is_harmless = len(found) % 2 == 0
        found.setdefault((harmless if is_harmless else harmful)(chance), is_harmless)
    return [(is_harmless, command) for command, is_harmless in found.items()]
