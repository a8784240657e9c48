# SPDX-License-Identifier: GPL-2.0-or-later
"""A pool that never ends: its workers inherit a lock that is held, or one of them crashes."""
import ctypes
import multiprocessing
import sys
import threading

lock = threading.Lock()


def work(item):
    if sys.argv[1] == "crash" and item == 1:
        ctypes.string_at(8)  # CRASH
    with lock:  # LOCK
        return item


def watch():
    threading.Event().wait()  # WATCH


if sys.argv[1] == "deadlock":
    lock.acquire()
with multiprocessing.get_context("fork").Pool(3) as pool:
    threading.Thread(target=watch, daemon=True).start()
    print("ready", flush=True)
    pool.map(work, range(3), chunksize=1)  # MAP
