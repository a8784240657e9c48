! SPDX-License-Identifier: GPL-2.0-or-later
! Faults under the handler of gfortran's runtime, which prints a trace and raises the signal again.
module solver
contains
    subroutine relax(field)
        real, pointer :: field(:)
        field(1) = 1.0 ! FAULT
    end subroutine
end module

program model
    use solver
    real, pointer :: field(:) => null()
    call relax(field)
end program
