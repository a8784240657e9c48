! SPDX-License-Identifier: GPL-2.0-or-later
! Fails in the way that its argument names.
program stops
  character(len=8) :: mode
  integer :: grid(2)
  call get_command_argument(1, mode)
  if (mode == "stop") error stop 2 ! STOP
  if (mode == "open") open(10, file="missing", status="old") ! OPEN
  grid(len_trim(mode)) = 1 ! BOUNDS
  print *, grid
end program
