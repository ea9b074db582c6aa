//! The system calls that a confined process may make. Any other fails with `EPERM`, and a call of
//! another architecture kills it. The list leans on nothing that Landlock's first version lacks.
#![allow(
    clippy::unnecessary_cast,
    reason = "the types differ between C libraries"
)]

use super::super::{Role, SandboxError};
use libc::*;
use rustix::process::Pid;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};
use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    // Open files.
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_pwritev, SYS_pwritev2, SYS_lseek, SYS_close, SYS_dup, SYS_dup3, SYS_fstat, SYS_fstatfs,
    SYS_getdents64, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_fchdir, SYS_pipe2,
    // A pair of sockets that are joined to each other.
    SYS_sendto, SYS_recvfrom, SYS_getsockname, SYS_shutdown,
    // Paths. Landlock decides on those that read or change a file.
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getcwd, SYS_chdir, SYS_unlinkat, SYS_execve,
    // Waiting.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2,
    SYS_eventfd2, SYS_futex, SYS_nanosleep, SYS_clock_nanosleep, SYS_sched_yield,
    // Memory.
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_msync, SYS_mincore, SYS_membarrier,
    // Threads.
    SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_exit, SYS_exit_group,
    // Its own signals. Not `timer_create`, whose signal could be SIGCONT.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_setitimer, SYS_getitimer,
    // Facts.
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getrusage, SYS_getrandom,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_uname, SYS_sysinfo, SYS_getcpu,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min,
    SYS_sched_get_priority_max,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OF_THIS_ARCHITECTURE: &[c_long] = &[
    SYS_arch_prctl, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_creat, SYS_unlink, SYS_rmdir,
    SYS_rename, SYS_renameat, SYS_getdents, SYS_dup2, SYS_pipe, SYS_poll, SYS_select,
    SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp,
    SYS_getrlimit, SYS_sendfile, SYS_fadvise64,
];
/// `renameat`, `sendfile` and `fadvise64`, which `libc` does not name on every Arm target.
#[cfg(not(target_arch = "x86_64"))]
const OF_THIS_ARCHITECTURE: &[c_long] = &[38, 71, 223];

/// Their flags lie in memory, which a filter cannot read. `ENOSYS` makes callers use older calls.
const NOT_IMPLEMENTED: [c_long; 2] = [SYS_clone3, SYS_openat2];

/// Stands for the process's id until that is known. No id is so large.
const OWN_PID: c_int = 0x7ead_beef;

#[derive(Clone)]
pub struct Filters {
    not_implemented: BpfProgram,
    allowed: BpfProgram,
}

impl Filters {
    pub fn new(role: Role) -> Result<Filters, SandboxError> {
        type Compiled = LazyLock<Result<Filters, SandboxError>>;
        static BOT: Compiled = LazyLock::new(|| compile(for_bots()));
        static COMPILER: Compiled = LazyLock::new(|| compile(for_compilers()));
        match role {
            Role::Bot { .. } => BOT.clone(),
            Role::Compiler => COMPILER.clone(),
        }
    }

    /// It is async-signal-safe.
    pub fn install(&mut self, pid: Pid) -> io::Result<()> {
        for instruction in &mut self.allowed {
            if instruction.k == OWN_PID as u32 {
                instruction.k = pid.as_raw_pid() as u32;
            }
        }
        for filter in [&self.not_implemented, &self.allowed] {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    }
}

/// A test of the low 32 bits of an argument.
type Condition = (u8, SeccompCmpOp, u64);

fn is(argument: u8, value: c_int) -> Condition {
    (argument, Eq, u64::from(value as u32))
}

fn has(argument: u8, mask: c_int, bits: c_int) -> Condition {
    let [mask, bits] = [mask, bits].map(|word| u64::from(word as u32));
    (argument, MaskedEq(mask), bits)
}

fn lacks(argument: u8, mask: c_int) -> Condition {
    has(argument, mask, 0)
}

/// For each call, the ways in which it may be made. None stands for any way.
#[derive(Default)]
struct AllowList(BTreeMap<c_long, Vec<Vec<Condition>>>);

impl AllowList {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when<const N: usize>(&mut self, call: c_long, all: [Condition; N]) {
        self.0.entry(call).or_default().push(all.into());
    }

    fn one_of(&mut self, call: c_long, argument: u8, values: &[c_int]) {
        for &value in values {
            self.when(call, [is(argument, value)]);
        }
    }

    /// Before its third version, Landlock misses a truncation by a process that does not ask to write.
    fn opening(&mut self, call: c_long, flags: u8) {
        const ACCESS: c_int = O_WRONLY | O_RDWR;
        self.when(call, [lacks(flags, ACCESS | O_TRUNC)]);
        self.when(call, [has(flags, ACCESS, O_WRONLY)]);
        self.when(call, [has(flags, ACCESS, O_RDWR)]);
    }
}

fn for_bots() -> AllowList {
    let mut list = AllowList::default();
    list.always(ALWAYS);
    list.always(OF_THIS_ARCHITECTURE);
    list.always(&NOT_IMPLEMENTED);
    allow_files(&mut list);
    allow_memory(&mut list);
    allow_own_process(&mut list);
    list
}

fn allow_files(list: &mut AllowList) {
    // The host must be able to measure and remove each folder.
    const OWNER: c_int = 0o700;
    list.when(SYS_umask, [lacks(0, OWNER)]);
    list.when(SYS_mkdirat, [has(2, OWNER, OWNER)]);
    list.opening(SYS_openat, 2);
    #[cfg(target_arch = "x86_64")]
    {
        list.when(SYS_mkdir, [has(1, OWNER, OWNER)]);
        list.opening(SYS_open, 1);
    }
    list.when(SYS_renameat2, [lacks(4, RENAME_WHITEOUT as c_int)]);
    // The other modes take room without making the file longer.
    list.when(SYS_fallocate, [is(1, 0)]);
    // Not those that send signals, take leases or enlarge pipes.
    let descriptors = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL];
    list.one_of(SYS_fcntl, 1, &descriptors);
    list.one_of(SYS_fcntl, 1, &[F_GETLK, F_SETLK, F_SETLKW]);
    let requests = [FIONBIO, FIONREAD, FIOCLEX, FIONCLEX, TCGETS, TIOCGWINSZ];
    list.one_of(SYS_ioctl, 1, &requests.map(|request| request as c_int));
    // Java and `asyncio` need one. Unlike a datagram socket, it can reach no address.
    let kind = !(SOCK_CLOEXEC | SOCK_NONBLOCK);
    list.when(SYS_socketpair, [is(0, AF_UNIX), has(1, kind, SOCK_STREAM)]);
}

/// Shared memory without a file, huge pages and pages pushed out to swap would all go unmeasured.
fn allow_memory(list: &mut AllowList) {
    list.when(SYS_mmap, [lacks(3, MAP_SHARED | MAP_HUGETLB)]);
    list.when(SYS_mmap, [lacks(3, MAP_ANONYMOUS | MAP_HUGETLB)]);
    let patterns = [MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED];
    list.one_of(SYS_madvise, 2, &patterns);
    list.one_of(SYS_madvise, 2, &[MADV_DONTNEED, MADV_FREE, MADV_DONTFORK]);
    list.one_of(SYS_madvise, 2, &[MADV_HUGEPAGE, MADV_NOHUGEPAGE]);
}

fn allow_own_process(list: &mut AllowList) {
    const THREAD: c_int = CLONE_THREAD | CLONE_VM | CLONE_SIGHAND | CLONE_FS | CLONE_FILES;
    const OPTIONAL: c_int =
        CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | MUSL_DETACHED;
    const MUSL_DETACHED: c_int = 0x40_0000;
    list.when(SYS_clone, [has(0, !OPTIONAL, THREAD)]);
    // SIGCONT from one thread could cancel the host's SIGSTOP before the others have stopped.
    let no_wakeup = |argument| (argument, Ne, SIGCONT as u64);
    list.when(SYS_kill, [is(0, OWN_PID), no_wakeup(1)]);
    list.when(SYS_tgkill, [is(0, OWN_PID), no_wakeup(2)]);
    list.when(SYS_prlimit64, [is(0, 0)]);
    list.one_of(SYS_prctl, 0, &[PR_SET_NAME, PR_GET_NAME]);
}

fn for_compilers() -> AllowList {
    let mut list = for_bots();
    const PROCESS: c_int =
        CSIGNAL | CLONE_VM | CLONE_VFORK | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID;
    list.when(SYS_clone, [lacks(0, !PROCESS)]);
    list.always(&[SYS_wait4, SYS_waitid]);
    #[cfg(target_arch = "x86_64")]
    list.always(&[SYS_fork, SYS_vfork]);
    list
}

fn compile(list: AllowList) -> Result<Filters, SandboxError> {
    let architecture = match std::env::consts::ARCH {
        "x86_64" => TargetArch::x86_64,
        "aarch64" => TargetArch::aarch64,
        other => return Err(SandboxError::UnknownArchitecture(other)),
    };
    let program = |list: AllowList, listed, others| -> Result<BpfProgram, BackendError> {
        let mut rules = BTreeMap::new();
        for (call, ways) in list.0 {
            let ways: Result<_, _> = ways.into_iter().map(rule).collect();
            rules.insert(call as i64, ways?);
        }
        let filter = SeccompFilter::new(rules, others, listed, architecture)?;
        filter.try_into()
    };
    let [missing, refused] = [ENOSYS, EPERM].map(|error| SeccompAction::Errno(error as u32));
    let mut not_implemented = AllowList::default();
    not_implemented.always(&NOT_IMPLEMENTED);
    let both = program(not_implemented, missing, SeccompAction::Allow).and_then(|first| {
        Ok(Filters {
            not_implemented: first,
            allowed: program(list, SeccompAction::Allow, refused)?,
        })
    });
    both.map_err(|error| SandboxError::FaultyFilter(error.to_string()))
}

fn rule(all: Vec<Condition>) -> Result<SeccompRule, BackendError> {
    let conditions = all.into_iter().map(|(argument, test, value)| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}
