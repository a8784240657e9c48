# SPDX-License-Identifier: GPL-2.0-or-later
# Faults in native code under faulthandler, which prints a trace and raises the signal again.
import ctypes
import faulthandler
import sys

faulthandler.enable()
ctypes.CDLL(sys.argv[1]).look_up(3)
