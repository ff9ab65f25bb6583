"""How long each kind of job takes to end after a cancel, at several moments of its work."""

import os
import socket
import tempfile
import time

from tests.browser.test_jobs import SLOW

MOMENTS_S = (0.1, 1.5, 3, 5, 8, 13)


def cancel_s(start, after_s):
    run = start()
    time.sleep(after_s)
    if not run.is_active:
        return None
    asked = time.perf_counter()
    run.cancel()
    while run.is_active:
        time.sleep(0.01)
    return time.perf_counter() - asked


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        os.environ |= {"FSOCORE_HOME": home, "FSOCORE_IEM_URL": address, "no_proxy": "127.0.0.1"}
        for page, start in SLOW.items():
            times_s = [seconds for after_s in MOMENTS_S if (seconds := cancel_s(start, after_s)) is not None]
            print(f"{page}: at most {max(times_s):.2f} s, in {len(times_s)} cancels", flush=True)
