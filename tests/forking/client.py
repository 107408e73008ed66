"""The stand-in for a command. It imports as little as it can, since it starts for every run."""

import _signal as signal
import _socket as socket
import marshal
import os
import resource
import sys
from array import array

# The starts of the variables that take effect as Python starts. A fork is given the others.
READ_AT_START = ("FRESH", "LANG=", "LC_", "LD_", "PYTHON", "TZ")
SIGNALS = sorted(set(range(1, 32)) - {signal.SIGALRM})  # GNU parallel ignores it; we never use it


def surroundings():
    """What a new process would inherit from its parent, but a fork takes from the server."""
    os.umask(umask := os.umask(0))
    return repr(
        (
            sorted(x for x in map("=".join, os.environ.items()) if x.startswith(READ_AT_START)),
            [resource.getrlimit(kind) for name, kind in vars(resource).items() if "RLIMIT" in name],
            [signal.getsignal(number) == signal.SIG_IGN for number in SIGNALS],
            (umask, os.nice(0), os.sched_getaffinity(0)),
        )
    )


def run_in_fork(folder, name, descriptors):
    """Returns the exit status, or minus the signal that ended the command."""
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(f"{folder}/socket")
    request = marshal.dumps(([name, *sys.argv[1:]], os.getcwd(), dict(os.environ), descriptors))
    server.sendmsg([request], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", descriptors))])
    for descriptor in descriptors:  # or a pipe would stay open after the command had closed it
        os.close(descriptor)
    return int(server.recv(16))


def main():
    folder, name = os.path.split(sys.argv[0])
    descriptors = [int(n) for n in os.listdir("/dev/fd") if os.path.exists(f"/dev/fd/{n}")]
    with open(f"{folder}/surroundings") as file:
        can_fork = file.read() == surroundings() and {0, 1, 2} <= set(descriptors)
    if not can_fork:
        installed = f"{os.path.dirname(sys.executable)}/{name}"
        os.execv(installed, [installed, *sys.argv[1:]])
    status = run_in_fork(folder, name, descriptors)
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


if __name__ == "__main__":
    main()
