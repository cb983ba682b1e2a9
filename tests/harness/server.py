"""`framehouse serve` on a free port of loopback."""
import signal
import tempfile
from contextlib import contextmanager


@contextmanager
def serving(warehouse, *words, stop=signal.SIGTERM, **options):
    """Gives the process, with its `address`. After it has ended cleanly it has its `log` too."""
    with tempfile.TemporaryFile("w+") as log:
        with warehouse.start("serve", "--listen", "127.0.0.1:0", *words, stderr=log,
                             **options) as process:
            try:
                process.address = process.stdout.readline().strip()
                if process.address:
                    yield process
                    process.send_signal(stop)
                process.wait(timeout=60)
            finally:
                process.kill()
        log.seek(0)
        process.log = log.read()
    assert process.returncode == 0, f"exit {process.returncode}: {process.log}"


@contextmanager
def serve(warehouse, *words):
    """Gives the address, such as "http://127.0.0.1:4711/"."""
    with serving(warehouse, *words) as process:
        yield process.address
