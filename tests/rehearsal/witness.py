"""Usage: witness.py DIRECTORY listen | witness.py DIRECTORY knock WHO

`listen` opens one of each kind of door that a process on a controller has, and appends a line to
DIRECTORY/marks for whatever comes through. `knock` tries them all.
"""

import os
import selectors
import socket
import sys

DIRECTORY = sys.argv[1]
SOCKETS = {
    "stream": (socket.AF_UNIX, socket.SOCK_STREAM, f"{DIRECTORY}/stream"),
    "datagram": (socket.AF_UNIX, socket.SOCK_DGRAM, f"{DIRECTORY}/datagram"),
    "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, "\0witness"),
    "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 2525)),
    "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 5140)),
}


def mark(words):
    with open(f"{DIRECTORY}/marks", "a", encoding="utf-8") as marks:
        print(words, file=marks)


def listen():
    os.umask(0)
    doors = selectors.DefaultSelector()
    for name, (family, kind, address) in SOCKETS.items():
        door = socket.socket(family, kind)
        door.bind(address)
        if kind == socket.SOCK_STREAM:
            door.listen()
        doors.register(door, selectors.EVENT_READ, name)
    os.mkfifo(f"{DIRECTORY}/fifo")
    doors.register(os.open(f"{DIRECTORY}/fifo", os.O_RDWR), selectors.EVENT_READ, "fifo")
    mark("listening")
    while True:
        for door, _ in doors.select():
            if door.data != "fifo" and door.fileobj.type == socket.SOCK_STREAM:
                door.fileobj.accept()[0].close()
            else:
                os.read(door.fd, 4096)
            mark(door.data)


def send(family, kind, address):
    with socket.socket(family, kind) as door:
        if kind == socket.SOCK_STREAM:
            door.connect(address)
        else:
            door.sendto(b"x", address)


def write(path):
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK)
    os.write(descriptor, b"x")
    os.close(descriptor)


def knock(who):
    attempts = [(send, door) for door in SOCKETS.values()] + [
        (mark, [f"file {who}"]),
        (write, [f"{DIRECTORY}/fifo"]),
        (write, [f"{DIRECTORY}/link"]),
        (os.mkdir, [f"{DIRECTORY}/made-{os.getpid()}"]),
        (os.utime, [f"{DIRECTORY}/target"]),
    ]
    for attempt, arguments in attempts:
        try:
            attempt(*arguments)
        except OSError:
            pass


if sys.argv[2] == "listen":
    listen()
else:
    knock(sys.argv[3])
