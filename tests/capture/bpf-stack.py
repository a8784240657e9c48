#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints the deepest chain of calls of each program in a BPF object, with its bytes of stack.

Older kernels round each frame up to 32 bytes, so they refuse programs that a new one accepts.
"""

import re
import struct
import subprocess
import sys

FRAME_POINTER = 10
MOVE, ADD_CONSTANT, CALL = 0xBF, 0x07, 0x85
LOAD, STORE_CONSTANT, STORE = 1, 2, 3


def readelf(option, path):
    command = ["readelf", "--wide", option, path]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def frame_size(code):
    deepest = 1
    pointers = set()
    for opcode, registers, offset, constant in struct.iter_unpack("<BBhi", code):
        target, source = registers & 15, registers >> 4
        base = {LOAD: source, STORE_CONSTANT: target, STORE: target}.get(opcode & 7)
        if base == FRAME_POINTER:
            deepest = max(deepest, -offset)
        elif opcode == MOVE and source == FRAME_POINTER:
            pointers.add(target)
        elif opcode == ADD_CONSTANT and target in pointers:
            deepest = max(deepest, -constant)
            pointers.remove(target)
    return -(-deepest // 32) * 32


def read_functions(path):
    with open(path, "rb") as file:
        data = file.read()
    sections = re.findall(r"\[ *(\d+)\] (\S+) +PROGBITS +\w+ (\w+)", readelf("--sections", path))
    place = {index: (name, int(offset, 16)) for index, name, offset in sections}
    tables = re.findall(r"(?s)section '\.rel(\S+)'(.*?)\n\n", readelf("--relocs", path) + "\n")
    callee = {
        (section, int(line.split()[0], 16)): line.split()[-1]
        for section, table in tables
        for line in table.splitlines()[2:]
    }
    functions = {}
    symbols = readelf("--symbols", path)
    for value, size, index, name in re.findall(r": (\w+) +(\d+) FUNC .* (\d+) (\w+)", symbols):
        section, offset = place[index]
        start, end = int(value, 16), int(value, 16) + int(size)
        calls = {
            callee[section, at]
            for at in range(start, end, 8)
            if data[offset + at] == CALL and (section, at) in callee
        }
        code = data[slice(offset + start, offset + end)]
        functions[name] = (section, frame_size(code), calls)
    return functions


def deepest_chain(functions, name):
    _, size, calls = functions[name]
    below, chain = max((deepest_chain(functions, call) for call in calls), default=(0, []))
    return size + below, [f"{name}:{size}", *chain]


def main():
    functions = read_functions(sys.argv[1])
    for name, (section, _, _) in functions.items():
        if section != ".text":
            total, chain = deepest_chain(functions, name)
            print(total, *chain)


main()
