"""Import the commands once, and run each request in a fork. It ends when its stdin does."""

import atexit
import fcntl
import gc
import marshal
import os
import pkgutil
import re
import select
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from client import surroundings

# What the commands import only when they need it. A library that is not here still works.
SLOW_IMPORTS = (
    "babel.localedata babel.messages.plurals fluent.syntax ftfy ftfy.bad_codecs hanzidentifier "
    "icu4py.breakers jinja2 langcodes lxml.etree markdown_it matplotlib.figure myanmartools "
    "openai.resources.chat openpyxl pycld2 rich.cells rich.table sacrebleu scipy.sparse "
    "scipy.stats sklearn.linear_model sklearn.metrics sklearn.svm unicode_rbnf wordfreq"
)
MAX_REQUEST_BYTES, MAX_DESCRIPTORS = 1 << 20, 64
SPARE_DESCRIPTOR = 512  # above any that a script opens


def preload():
    gc.set_threshold(100_000)
    # As launch.py does before NumPy loads. A fork would lose any other thread.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    ours = pkgutil.walk_packages(import_module("corank_tools").__path__, "corank_tools.")
    needed = [each.name for each in ours if not re.search("neural|research|_build", each.name)]
    for module in (*SLOW_IMPORTS.split(), *needed):
        with suppress(Exception):  # as when an extra is absent; the fork that needs it will say so
            import_module(module)
    # These tables never change, and reading them takes most of a small run of consensus.
    word_lists = import_module("corank_tools.text.word_lists")
    word_lists.prepare()
    for language in ("en", "de", "es"):
        word_lists.word_list(language)
        word_lists.word_list(language, "small")
    import_module("simplemma").lemmatize("Konten", "de", low_memory=True)
    word_lists.english_pairs()
    gc.freeze()


def accept_in_fork(listener):
    """Returns a connection, in a new fork for each. The server tells the client how that ended."""
    running = {}  # by a descriptor that is readable once the fork has ended
    while sys.stdin not in (ready := select.select([listener, sys.stdin, *running], [], [])[0]):
        for ended in running.keys() & ready:
            pid, connection = running.pop(ended)
            os.close(ended)
            with connection, suppress(ConnectionError):
                connection.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        if listener in ready:
            connection, _ = listener.accept()
            if (pid := os.fork()) == 0:
                listener.close()
                for descriptor, (_, other) in running.items():
                    os.close(descriptor)
                    other.close()
                return connection
            running[os.pidfd_open(pid)] = pid, connection
    os._exit(0)


def take_clients_place(connection):
    with connection:
        request, received, _, _ = socket.recv_fds(connection, MAX_REQUEST_BYTES, MAX_DESCRIPTORS)
    sys.argv, folder, variables, numbers = marshal.loads(request)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None  # so that TMPDIR is read again
    os.chdir(folder)
    # By way of spare numbers, since one may have arrived under the number that another needs.
    spares = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, SPARE_DESCRIPTOR) for descriptor in received]
    for descriptor in received:
        os.close(descriptor)
    for spare, number in zip(spares, numbers, strict=True):
        os.dup2(spare, number)
        os.close(spare)


def exit_early(status):
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run_command():
    """As the installed script does, but without the tenth of a second that unloading takes."""
    launch = import_module("corank_tools.commands.launch")
    try:
        getattr(launch, sys.argv[0].replace("-", "_"))()
    except SystemExit as end:
        if type(end.code) is int:
            atexit.register(exit_early, end.code)  # Python still waits for its threads first
        raise


def main(folder):
    inherited = surroundings()
    preload()
    (folder / "surroundings").write_text(inherited)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(str(folder / "socket"))
    listener.listen()
    print("ready", flush=True)

    take_clients_place(accept_in_fork(listener))
    import_module("numpy.random").seed()  # or an unseeded draw would look repeatable
    run_command()


main(Path(sys.argv[1]))
