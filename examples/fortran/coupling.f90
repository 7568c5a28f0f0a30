! Splits an equation between two codes: Larmor diffuses the field, and this program amplifies it in
! an array of its own, with ghost cells. So brms = exp((gain - eta) t).
!
!     mpirun -n 2 ./coupling resistive.toml
program coupling
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use mpi_f08
    use larmor
    implicit none

    real(real64), parameter :: gain = 0.3_real64
    integer, parameter :: exchanges = 4, ghosts = 3
    type(larmor_simulation) :: simulation
    type(larmor_grid) :: grid
    type(larmor_clock) :: clock
    real(real64), allocatable :: f(:, :, :)
    real(real64) :: interval, brms
    character(4096) :: case_file
    integer :: provided, rank, nx, ny, nz, i

    call get_command_argument(1, case_file)
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)

    call check(larmor_create(MPI_COMM_WORLD%mpi_val, case_file, simulation, &
                             overrides=['initial.ax=sin(z)', 'initial.ay=cos(z)']))
    call check(larmor_get_clock(simulation, clock))
    call check(larmor_get_grid(simulation, grid))
    interval = clock%end/exchanges
    nx = int(grid%extent(1))
    ny = int(grid%extent(2))
    nz = int(grid%extent(3))
    allocate (f(1 - ghosts:nx + ghosts, 1 - ghosts:ny + ghosts, 1 - ghosts:nz + ghosts), source=0.0_real64)

    if (rank == 0) print '(a)', 't,brms'
    do i = 1, exchanges
        call check(larmor_advance(simulation, i*interval))
        call amplify('ax')
        call amplify('ay')
        call check(larmor_diagnostic(simulation, 'brms', brms))
        if (rank == 0) print '(g0, ",", g0)', i*interval, brms
    end do

    call check(larmor_destroy(simulation))
    call MPI_Finalize()

contains

    subroutine amplify(name)
        character(*), intent(in) :: name
        call check(larmor_get_field(simulation, name, f(1:nx, 1:ny, 1:nz)))
        f = f*exp(gain*interval)
        call check(larmor_set_field(simulation, name, f(1:nx, 1:ny, 1:nz)))
    end subroutine

    subroutine check(status)
        integer, intent(in) :: status
        if (status == larmor_ok) return
        write (error_unit, '(2a)') 'error: ', larmor_message()
        call MPI_Abort(MPI_COMM_WORLD, status)
    end subroutine

end program
