"""fail.py MODE: crashes in the way that MODE names.

Just before, it writes its own stack to the file `expected`, as faulthandler prints it.
"""
import ctypes
import faulthandler
import multiprocessing
import os
import signal
import sys
import threading

expected = open("expected", "w")


def dump():
    return faulthandler.dump_traceback, expected, False


def call(function, *arguments):
    for action, *values in (dump(), (function, *arguments)):
        action(*values)  # CALL


def fault():
    call(ctypes.CDLL(None).strlen, 8)  # FAULT


def abort():
    call(os.abort)


def handled():
    faulthandler.enable()
    fault()


def numbers():
    yield 1
    fault()
    yield 2


def generator():
    return sum(n for n in numbers())


def callback():
    compare = ctypes.CFUNCTYPE(ctypes.c_int)(fault)
    ctypes.CDLL(None).qsort(ctypes.create_string_buffer(2), 2, 1, compare)


def constructor():
    for _ in range(100):  # from 3.13, a call that has often run gets a hidden frame
        Cell(_ == 99)


class Cell:
    def __init__(self, is_last):
        if is_last:
            fault()


def recursion(depth=300):
    return recursion(depth - 1) if depth else fault()


def größe():
    計算()


def 計算():
    exec(compile("fault()", "\U0001f600.py", "exec"))


def names():
    größe()


def long():
    exec(compile("x = [1]\n" * 3000 + "\n" * 500 + "fault()", "long.py", "exec"))


def thread():
    worker = threading.Thread(target=fault)
    worker.start()
    worker.join()


def worker(method):
    process = multiprocessing.get_context(method).Process(target=fault)
    process.start()
    process.join()


def forked():
    worker("fork")


def spawned():
    worker("spawn")


def grow(blocks):
    while True:
        blocks.append(b"x" * (1 << 20))  # GROW


def leak():
    threading.Thread(target=signal.pause, daemon=True).start()
    grow([])


def thread_leak():
    worker = threading.Thread(target=grow, args=([],))
    worker.start()
    worker.join()


def two_sites():
    strlen = ctypes.CDLL(None).strlen
    for site in (1, 2, 1):
        if os.fork() == 0:
            if site == 1:
                strlen(8)  # FIRST SITE
            strlen(16)  # SECOND SITE
        os.wait()


def damaged():
    name = damaged.__code__.co_name
    ctypes.memset(id(name) + 16, 0x7f, 8)  # its length
    ctypes.CDLL(None).strlen(8)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
