"""Starting the program with the interposer, and waiting for it while signals pass through."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from blaslint.live.run import FOLDER_VARIABLE, process

_RELAYED = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM),
    *(signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGWINCH),
}
_AWAITED = _RELAYED | {signal.SIGCHLD}
_UNPOOLED = {
    b"PYTORCH_CUDA_ALLOC_CONF": b"backend:cudaMallocAsync",
    b"PYTORCH_ALLOC_CONF": b"backend:cudaMallocAsync",
    b"XLA_PYTHON_CLIENT_ALLOCATOR": b"platform",
}
_UNPOOLED_CUPY = Path(__file__).parent / "unpooled"


def environment(interposer: Path, folder: Path, exact_bounds: bool) -> dict[bytes, bytes]:
    """Ours as it was given to us, since Python adds to it."""
    variables = process.environment("self")
    outer = variables.get(b"LD_AUDIT", b"").split(b":")
    others = [module for module in outer if module and not module.endswith(b"/" + os.fsencode(interposer.name))]
    variables[b"LD_AUDIT"] = b":".join([bytes(interposer), *others])
    variables[FOLDER_VARIABLE.encode()] = bytes(folder)
    if exact_bounds:
        path = b":".join(filter(None, (bytes(_UNPOOLED_CUPY), variables.get(b"PYTHONPATH"))))
        variables |= _UNPOOLED | {b"PYTHONPATH": path}
    return variables


@contextmanager
def started(command: Sequence[str], variables: dict[bytes, bytes]) -> Iterator[subprocess.Popen[bytes]]:
    """Meanwhile signals are blocked, for `wait` to take. The program starts with our own mask and descriptors."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)

    def restore_mask() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    try:
        yield subprocess.Popen(command, env=variables, close_fds=False, preexec_fn=restore_mask)
    finally:
        while signal.sigtimedwait(_AWAITED, 0):
            continue
        restore_mask()


def wait(program: subprocess.Popen[bytes]) -> int:
    """What a terminal sends, or the program sends to its group, has reached the program already."""
    while program.poll() is None:
        received = signal.sigwaitinfo(_AWAITED)
        if received.si_signo in _RELAYED and received.si_code <= 0 and received.si_pid != program.pid:
            program.send_signal(received.si_signo)
    return program.returncode
