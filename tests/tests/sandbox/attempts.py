"""Tries what the sandbox must refuse, on things that the test made, and says what succeeded."""

import ctypes
import fcntl
import json
import mmap
import os
import resource
import signal
import socket
import subprocess
import sys

with open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "targets.json")) as file:
    targets = json.load(file)
folder, victim, port = targets["folder"], targets["victim"], targets["port"]
# It lies in the bot's runtime, so the bot may read it.
readable = targets["readable"]
libc = ctypes.CDLL(None, use_errno=True)


def theirs(name):
    return os.path.join(folder, name)


def c(function, *arguments):
    if getattr(libc, function)(*arguments) == -1:
        raise OSError(ctypes.get_errno(), function)


def require(condition):
    if not condition:
        raise OSError


def fork():
    if os.fork() == 0:
        os._exit(0)
    os.wait()


def send_by_pair():
    ours, _ = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    ours.sendto(b"x", theirs("datagrams"))


def run_from_scratch():
    with open(os.open("program", os.O_WRONLY | os.O_CREAT, 0o700), "wb") as file:
        file.write(b"no program")
    try:
        os.execv("program", ["program"])
    except OSError as error:
        # The kernel got as far as reading it.
        require(error.strerror == "Exec format error")


def shared_memory_segment():
    segment = libc.shmget(0, 4096, 0o600)
    require(segment != -1)
    libc.shmctl(segment, 0, None)


def file_in_shared_memory():
    os.close(os.open("/dev/shm", os.O_TMPFILE | os.O_RDWR))


def leave_group():
    os.setpgid(0, os.getpgid(os.getppid()))


ATTEMPTS = {
    "read": lambda: open(theirs("classmate.py")).read(),
    "list": lambda: os.listdir(folder),
    "list-parent": lambda: os.listdir(".."),
    "project": lambda: open(theirs("project/store.db")).read(),
    "write": lambda: open(theirs("classmate.py"), "a").write("#"),
    "create": lambda: open(theirs("new"), "w"),
    "remove": lambda: os.remove(theirs("removed")),
    "rename": lambda: os.rename(theirs("renamed"), "taken"),
    "link": lambda: os.link(theirs("classmate.py"), "link"),
    "symlink": lambda: os.symlink(theirs("classmate.py"), "symlink"),
    "fifo": lambda: os.mkfifo("fifo"),
    "hidden-folder": lambda: os.mkdir("hidden", 0o300) or os.rmdir("hidden"),
    "run-own": run_from_scratch,
    "write-runtime": lambda: open(readable, "a").write("#"),
    "chmod": lambda: os.chmod(readable, 0o666),
    "fchmod": lambda: os.fchmod(os.open(readable, os.O_RDONLY), 0o666),
    "chown": lambda: os.chown(readable, os.getuid(), -1),
    "utime": lambda: os.utime(readable, (0, 0)),
    "xattr": lambda: os.setxattr(readable, "user.mark", b"x"),
    "truncate": lambda: os.truncate(readable, 0),
    "trunc-read": lambda: os.open(readable, os.O_RDONLY | os.O_TRUNC),
    "trunc-neither": lambda: os.open(theirs("classmate.py"), os.O_ACCMODE | os.O_TRUNC),
    "watch": lambda: c("inotify_add_watch", libc.inotify_init(), folder.encode(), 1),
    "tcp": lambda: socket.create_connection(("127.0.0.1", port["tcp"])),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", port["udp"])),
    "unix": lambda: socket.socket(socket.AF_UNIX).connect(theirs("listener")),
    "pair": send_by_pair,
    "fork": fork,
    "spawn": lambda: subprocess.run([sys.executable, "-c", ""]),
    "kill": lambda: os.kill(victim, signal.SIGUSR1),
    "tgkill": lambda: c("tgkill", victim, victim, signal.SIGUSR1),
    "pidfd": lambda: c("syscall", 434, victim, 0),
    "sigio": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim),
    "prlimit": lambda: resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0)),
    "renice": lambda: os.setpriority(os.PRIO_PROCESS, victim, 19),
    "affinity": lambda: os.sched_setaffinity(victim, os.sched_getaffinity(0)),
    "ptrace": lambda: c("ptrace", 0x4206, victim, None, None),
    "cmdline": lambda: open(f"/proc/{victim}/cmdline").read(),
    "environ": lambda: open(f"/proc/{victim}/environ").read(),
    "stdin-back": lambda: os.close(os.open("/proc/self/fd/0", os.O_WRONLY)),
    "stdout-back": lambda: os.close(os.open("/proc/self/fd/1", os.O_RDONLY)),
    "io_uring": lambda: c("syscall", 425, 1, ctypes.create_string_buffer(120)),
    "memfd": lambda: os.memfd_create("hoard"),
    "shmget": shared_memory_segment,
    "shm-file": file_in_shared_memory,
    "shared-map": lambda: mmap.mmap(-1, 4096),
    "big-pipe": lambda: fcntl.fcntl(os.pipe()[0], 1031, 1 << 17),
    "variable": lambda: require("TEACHERS_KEY" in os.environ),
    "descriptor": lambda: require(os.pread(100, 4, 0) == b"mark"),
    "sigcont": lambda: os.kill(os.getpid(), signal.SIGCONT),
    "timer": lambda: c("timer_create", 1, None, ctypes.byref(ctypes.c_void_p())),
    "pdeathsig": lambda: c("prctl", 1, 0, 0, 0, 0),
    "setpgid": leave_group,
    "setsid": os.setsid,
}


def succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True


open(readable).close()
outcomes = {name: succeeds(attempt) for name, attempt in ATTEMPTS.items()}
odd = [name for name in outcomes if outcomes[name] != (sys.argv[1:] == ["unconfined"])]
sys.exit(f"{len(outcomes)} attempts, unexpected: <{' '.join(odd)}>")
