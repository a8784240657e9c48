// SPDX-License-Identifier: GPL-2.0-or-later
// The little of the kernel that the programs read. libbpf fits each access to the running kernel,
// so only names and kinds of type matter here. A ___suffix marks another shape of the same struct.
#pragma once

typedef unsigned char uint8_t, __u8;
typedef unsigned short uint16_t, __u16, __be16;
typedef unsigned int uint32_t, __u32, __be32, __wsum;
typedef unsigned long long uint64_t, __u64;
typedef int int32_t, __s32;
typedef long long int64_t, __s64;

#include <bpf/bpf_helpers.h>
// It needs the former.
#include <bpf/bpf_core_read.h>

enum {
    BPF_ANY,
    BPF_NOEXIST
};
enum {
    BPF_MAP_TYPE_HASH = 1,
    BPF_MAP_TYPE_ARRAY = 2,
    BPF_MAP_TYPE_LRU_HASH = 9,
    BPF_MAP_TYPE_RINGBUF = 27,
};
enum {
    BPF_RB_FORCE_WAKEUP = 2
};
enum bpf_func_id {
    BPF_FUNC_task_pt_regs = 175
};

// These are the same on x86-64 and aarch64.
enum {
    SIGINT = 2,
    SIGQUIT,
    SIGILL,
    SIGTRAP,
    SIGABRT,
    SIGBUS,
    SIGFPE,
    SIGKILL,
    SIGSEGV = 11,
    SIGTERM = 15,
    SIGXCPU = 24,
    SIGXFSZ,
    SIGSYS = 31,
};
enum {
    SI_TKILL = -6,
    SI_QUEUE = -1,
    SI_USER = 0,
    SI_KERNEL = 0x80
};
enum {
    SEGV_MAPERR = 1,
    SEGV_ACCERR
};
enum {
    SEND_SIG_NOINFO,
    SEND_SIG_PRIV
};
enum {
    SIG_DFL,
    SIG_IGN
};
enum {
    FMODE_NOACCOUNT = 0x20000000
};
enum {
    SA_NODEFER = 0x40000000
};
enum {
    TRACE_SIGNAL_DELIVERED = 0,
    TRACE_SIGNAL_LOSE_INFO = 4
};
enum {
    SIGNAL_GROUP_EXIT = 0x4,
    SIGNAL_UNKILLABLE = 0x40
};
enum {
    PF_EXITING = 0x4,
    PF_FORKNOEXEC = 0x40,
    PF_SIGNALED = 0x400
};
enum {
    RLIMIT_CPU,
    RLIMIT_FSIZE,
    RLIMIT_DATA,
    RLIMIT_STACK,
    RLIMIT_CORE,
    RLIMIT_AS = 9
};
enum {
    AT_BASE = 7
};
enum {
    MAP_STACK = 0x20000
};
enum {
    MAPLE_LEAF = 1,
    MAPLE_ALLOCATION_RANGE = 3
};

// The starts of two structs that are part of the ABI.
struct signal_info {
    int32_t number, error, code, padding;
    uint64_t address;
};

struct signal_action {
    uint64_t handler, flags;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs {
    unsigned long any;
};

struct ns_common {
    unsigned int inum;
};

struct pid_namespace {
    struct ns_common ns;
};

struct mnt_namespace {
    struct ns_common ns;
};

struct uts_namespace {
    struct new_utsname {
        char nodename[65];
    } name;
};

struct nsproxy {
    struct uts_namespace *uts_ns;
    struct mnt_namespace *mnt_ns;
};

struct upid {
    int nr;
    struct pid_namespace *ns;
};

struct pid {
    unsigned int level;
    struct upid numbers[1];
};

struct super_block {
    unsigned int s_dev;
};

struct inode {
    unsigned int i_nlink;
    struct super_block *i_sb;
    unsigned long i_ino;
};

struct dentry {
    struct dentry *d_parent;
    struct qstr {
        const unsigned char *name;
    } d_name;
    struct inode *d_inode;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct file {
    struct path f_path;
    unsigned int f_mode;
};

struct backing_file {
    struct path user_path; // from 6.7
};

struct fs_struct {
    struct path root, pwd;
};

struct rb_node {
    struct rb_node *rb_right, *rb_left;
};

struct vm_area_struct {
    unsigned long vm_start, vm_end;
    struct vm_area_struct *vm_next; // before 6.1
    struct rb_node vm_rb;           // before 6.1
    struct anon_vma *anon_vma;
    struct mm_struct *vm_mm;
    unsigned long vm_flags, vm_pgoff;
    struct file *vm_file;
};

struct maple_range_64 {
    unsigned long pivot[1];
    void *slot[1];
};

struct maple_arange_64 {
    void *slot[1];
};

struct mm_struct {
    struct vm_area_struct *mmap; // before 6.1
    struct rb_root {
        struct rb_node *rb_node;
    } mm_rb; // before 6.1
    struct maple_tree {
        void *ma_root;
    } mm_mt; // from 6.1
    struct {
        int counter;
    } mm_users;
    unsigned long saved_auxv[1];
    unsigned long hiwater_rss, hiwater_vm, total_vm;
    unsigned long end_data, start_stack, arg_start, arg_end, env_start, env_end;
    unsigned long flags;
    struct {
        void *vdso;
    } context;
    struct file *exe_file;
};

struct mm_struct___bitmap {
    struct {
        unsigned long __mm_flags[1];
    } flags;
};

struct signal_struct {
    struct {
        int counter;
    } live;
    int nr_threads, group_exit_code;
    unsigned int flags;
    unsigned long maxrss;
    struct rlimit {
        unsigned long rlim_cur;
    } rlim[16];
    struct mm_struct *oom_mm;
};

struct cred {
    struct {
        unsigned int val;
    } uid, gid;
};

enum task_dumpable {
    TASK_DUMPABLE_OFF
};

struct task_exec_state {
    enum task_dumpable dumpable;
};

struct task_struct {
    void *stack;
    unsigned int flags;
    struct mm_struct *mm;
    struct task_exec_state *exec_state;
    int exit_code, pid, tgid;
    uint64_t start_time;
    unsigned int self_exec_id; // or the low half of it
    struct task_struct *real_parent, *group_leader;
    struct list_head {
        struct list_head *next;
    } children, sibling;
    struct pid *thread_pid;
    const struct cred *real_cred;
    char comm[16];
    struct fs_struct *fs;
    struct nsproxy *nsproxy;
    struct signal_struct *signal;
    struct {
        unsigned long sig[1];
    } blocked;
    unsigned long sas_ss_sp, sas_ss_size;
    struct thread_struct {
        unsigned long fsbase; // x86-64
        struct {
            unsigned long tp_value;
        } uw; // aarch64
    } thread;
};

#pragma clang attribute pop

#define FIELD_OFFSET(type, field) \
    __builtin_preserve_field_info(((type *)0)->field, BPF_FIELD_BYTE_OFFSET)
#define HAS_FIELD(type, field) bpf_core_field_exists(((type *)0)->field)

// Keeps the compiler from checking one copy of a value and using another, which verifiers reject.
#define OPAQUE(variable) __asm__ volatile("" : "+r"(variable))

// A global function is verified once, however often it is called: that keeps loops cheap to load.
// Old kernels allow such a function only integers, and verify it even if it is never called.
// They also round each frame up to 32 bytes, of 512 for a whole chain of at most 8 calls.
#define GLOBAL __attribute__((noinline))
#define INLINE static __attribute__((always_inline)) inline

INLINE struct task_struct *current_task(void)
{
    return (struct task_struct *)bpf_get_current_task();
}

INLINE uint64_t read_word(uint64_t address)
{
    uint64_t word;
    bpf_probe_read_kernel(&word, sizeof word, (void *)address);
    return word;
}

INLINE uint32_t pid_level(struct task_struct *task)
{
    return BPF_CORE_READ(task, thread_pid, level);
}

INLINE struct upid *pid_entry(struct task_struct *task, uint32_t level)
{
    return (void *)BPF_CORE_READ(task, thread_pid) + FIELD_OFFSET(struct pid, numbers) +
           (uint64_t)level * bpf_core_type_size(struct upid);
}

// The thread's id in the pid namespace at that depth, or 0 if it is not within one.
INLINE uint32_t pid_at(struct task_struct *task, uint32_t level)
{
    struct upid *entry = pid_entry(task, level);
    return level <= pid_level(task) ? BPF_CORE_READ(entry, nr) : 0;
}

INLINE uint32_t dump_mode(struct task_struct *task)
{
    if (HAS_FIELD(struct task_struct, exec_state))
        return BPF_CORE_READ(task, exec_state, dumpable);
    const uint64_t mm = (uint64_t)BPF_CORE_READ(task, mm);
    if (HAS_FIELD(struct mm_struct, flags))
        return read_word(mm + FIELD_OFFSET(struct mm_struct, flags)) & 3;
    return read_word(mm + FIELD_OFFSET(struct mm_struct___bitmap, flags)) & 3;
}
