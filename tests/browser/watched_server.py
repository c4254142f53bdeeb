"""`streamlit run app.py`, with every outside call and every write to disk blocked and logged.

On SIGUSR1 it logs how many live objects hold the word that the privacy tests put in their files.
"""

import gc
import os
import signal
import sys

SECRET = "".join(["Zyx", "patient"])  # joined here, so that this code is no holder itself
CALLS = {"socket.connect", "socket.sendto", "socket.gethostbyname", "os.system"}


def watch(event, args):
    outside = event in CALLS or (event == "socket.getaddrinfo" and args[0] != "127.0.0.1")
    outside |= event == "subprocess.Popen" and args[0] != sys.executable
    writes = event == "open" and isinstance(args[0], str | bytes) and args[2] & (os.O_WRONLY | os.O_RDWR)
    if outside or (writes and args[0] != os.devnull) or event in {"tempfile.mkstemp", "tempfile.mkdtemp"}:
        print(f"BLOCKED {event} {args}", flush=True)
        raise PermissionError(event)


def report_holders(*_):
    gc.unfreeze()  # no collection here: releasing the data is the app's job
    waiting, holders = gc.get_objects(), []
    while waiting:
        holder = waiting.pop()
        for held in gc.get_referents(holder):
            if isinstance(held, str | bytes):
                if held is not SECRET and (SECRET if isinstance(held, str) else SECRET.encode()) in held:
                    holders.append(type(holder).__name__)
            elif type(held) in {tuple, dict} and not gc.is_tracked(held):
                waiting.append(held)
    print(f"HOLDERS {len(holders)} {sorted(set(holders))}", flush=True)


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGUSR1, report_holders)
    sys.addaudithook(watch)

    from streamlit.web import cli

    cli.main(["run", *sys.argv[1:]])
