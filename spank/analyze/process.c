// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/analyze/process.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/text.h"
#include "spank/protocol/rank.h"

// Steps through a list of strings that each end with a NUL. One that was cut short is left out.
static const char *next_string(const struct byte_span *list, const char *previous)
{
    const size_t offset = previous ? (size_t)(previous - list->bytes) + strlen(previous) + 1 : 0;
    const char *string = list->bytes + offset;
    return memchr(string, '\0', list->length - offset) ? string : NULL;
}

const char *process_variable(const struct batch_crash *crash, const char *name)
{
    const size_t length = strlen(name);
    for (const char *entry = NULL; (entry = next_string(&crash->environment, entry));)
        if (!strncmp(entry, name, length) && entry[length] == '=')
            return entry + length + 1;
    return NULL;
}

// Under a launcher, Slurm's own rank is the launcher's. The environment may have come from a core.
static void take_rank(struct record *record, const struct batch_crash *crash)
{
    const uint32_t rank = rank_from_launcher(crash->environment.bytes, crash->environment.length);
    if (rank != EVENT_NONE)
        record->rank = rank;
}

// Whole names only: a prefix would one day match a variable that holds a secret.
static void take_environment(struct record *record, const struct batch_crash *crash)
{
    static const char *const names[] = {
        "CUDA_VISIBLE_DEVICES", "JULIA_NUM_THREADS",    "LD_LIBRARY_PATH",
        "LD_PRELOAD",           "LOADEDMODULES",        "MALLOC_CHECK_",
        "MKL_NUM_THREADS",      "OMP_NUM_THREADS",      "OMP_STACKSIZE",
        "OPENBLAS_NUM_THREADS", "ROCR_VISIBLE_DEVICES", "SLURM_CPUS_PER_TASK",
        "SLURM_MEM_PER_CPU",    "SLURM_MEM_PER_NODE",
    };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const char *value = process_variable(crash, names[i]);
        if (value)
            VECTOR_PUSH(&record->environment, xasprintf("%s=%s", names[i], value));
    }
}

// Each member is a list of fnmatch() patterns, separated by spaces.
static const struct interpreter {
    const char *programs;
    const char *libraries;
    const char *inline_options; // the code follows, and is not to be stored
    const char *valued_options; // the next argument is not the script
} interpreters[] = {
    {"python python[0-9]* platform-python* pypy pypy[0-9]*",
     "libpython[0-9]* libpypy* libffi.* libffi-* _ctypes.* _cffi_backend.*", "-c* -[BEIOSsuv]*c",
     "-W -X"},
    {"julia", "libjulia* sys.so", "-e* -E* --eval* --print*",
     "-t -p -J -L -C -H --threads --procs --sysimage --load --machine-file"},
    {"java", "libjvm.so libjli.so libjava.so", "",
     "-cp -classpath --class-path -p --module-path --add-*[a-z] --enable-native-access"},
    {"R", "libR.so", "-e", "--encoding"},
    {"perl perl5*", "libperl.*", "-[eE]* -[alnpw]*[eE]", "-I"},
    {"ruby ruby[0-9]*", "libruby*", "-e*", "-I -r"},
    {"node", "libnode.*", "-e -p --eval* --print*", "-r --require"},
    {"sh bash dash zsh ksh csh tcsh", "", "-c -[a-z]*c -c[a-z]*", "-o -O"},
};

static bool matches_any(const char *patterns, const char *name)
{
    AUTO_FREE char *copy = xstrdup(patterns);
    char *rest = NULL;
    for (char *pattern = strtok_r(copy, " ", &rest); pattern; pattern = strtok_r(NULL, " ", &rest))
        if (!fnmatch(pattern, name, 0))
            return true;
    return false;
}

bool process_is_interpreter(const char *path)
{
    const char *name = basename(path);
    for (size_t i = 0; i < ARRAY_SIZE(interpreters); i++)
        if (matches_any(interpreters[i].programs, name) ||
            matches_any(interpreters[i].libraries, name))
            return true;
    return false;
}

// The first operand, which is also what follows python's -m and java's -jar.
static const char *find_script(const struct interpreter *interpreter,
                               const struct byte_span *arguments)
{
    const char *argument = next_string(arguments, NULL);
    while (argument && (argument = next_string(arguments, argument))) {
        if (!strcmp(argument, "-") || matches_any(interpreter->inline_options, argument))
            return NULL;
        if (text_starts_with(argument, "--file=")) // how Rscript starts R
            return strchr(argument, '=') + 1;
        if (*argument != '-')
            return *argument ? argument : NULL;
        if (!strchr(argument, '=') && matches_any(interpreter->valued_options, argument))
            argument = next_string(arguments, argument);
    }
    return NULL;
}

static void take_container(struct record *record, const struct batch_crash *crash)
{
    const char *image = process_variable(crash, EVENT_IMAGE_VARIABLE);
    if (image && *image == '/' && crash->event.flags & EVENT_CONTAINED)
        record->container = xstrdup(image);
}

void process_describe(struct record *record, const struct batch_crash *crash)
{
    take_rank(record, crash);
    take_environment(record, crash);
    take_container(record, crash);
    for (size_t i = 0; i < ARRAY_SIZE(interpreters) && !record->script; i++)
        if (matches_any(interpreters[i].programs, basename(crash->executable.path)))
            record->script = xstrdup(find_script(&interpreters[i], &crash->arguments));
}
