#!/usr/bin/env bats
# Crashes that users have reported, with the real libraries and runtimes.
# shellcheck disable=SC2154 # jobs.bash sets $report

load jobs

setup_file() {
    analyze_cluster_start
}

setup() {
    capture_setup
    needs_bpf
}

# The node's name is not its host's, which mpirun would take for another host.
export OMPI_MCA_ras=^slurm OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=self,vader UCX_TLS=self,sm
UCX='--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any'

@test "HDF5 overruns a buffer, and glibc says something else each time" {
    build_with_hdf5 hdf5-overrun
    script 'hdf5-overrun 0; hdf5-overrun 1; true'
    assert_equal "$(job_state "$JOB")" COMPLETED
    assert_json '.crashes | map(.message) | sort' \
        '["double free or corruption (!prev)","free(): invalid pointer"]'
    assert_json '.crashes | map([.cause, .signature]) | unique | map(.[0])' '["heap-corruption"]'
    assert_stack '*abort *free*H5free_memory main *'
    assert_reported '"free(): invalid pointer"'
    assert_reported "where the damage was noticed, not where it was caused"
}

@test "an HDF5 writer grows until it meets RLIMIT_AS, and exits" {
    build_with_hdf5 hdf5-writer
    script 'ulimit -v 204800; hdf5-writer 2>/dev/null; true'
    assert_crash '[.cause, .executable, .exit_code, .limits.address_space]' \
        "[\"out-of-memory\",\"$CLUSTER/bin/hdf5-writer\",1,$((200 << 20))]"
    assert_crash ".peak_address_space > $((190 << 20)) and .peak_memory > $((100 << 20))" true
    assert_reported "(RLIMIT_AS) of 200.0 MiB"
}

@test "MPI ranks fault in OpenMP threads, in a library that the job compiles and deletes" {
    needs_command mpicc
    build mpicc mpi-stencil.c mpi-stencil -ldl
    install -m 644 "$SAMPLES/kernel.c" "$WORK"
    script "jit=\$(mktemp -d -p \$PWD)
        cc -O2 -g -fopenmp -shared -fPIC -o \$jit/kernel.so kernel.c
        OMP_NUM_THREADS=2 mpirun -n 4 --bind-to none --enable-recovery $UCX mpi-stencil \$jit/kernel.so
        rm -r \$jit" --nodes=1 --ntasks=4
    assert_reported "Caught signal 11" # by UCX
    assert_json '.crashes | map([.cause, .signal, .si_code]) | unique' \
        '[["protection-fault","SIGSEGV","SEGV_ACCERR"]]'
    assert_json '.crashes | map(.rank) | sort' '[0,1,2,3]'
    assert_json '.crashes | map(.signature) | unique | length' 1
    assert_stack 'advance._omp_fn.0 *'
    assert_json '.crashes | map(.frames[0].line) | unique' "[$(marked_line kernel.c FAULT)]"
    local rank address field
    while read -r rank address; do
        field=$(grep -oP "^rank $rank field \K\w+" <<<"$report")
        assert_equal $((address & ~4095)) $((field))
    done < <(jq -r '.crashes[] | "\(.rank) \(.fault_address)"' <<<"$output")
    assert_json '.crashes | min_by(.time_us) | .rank' 2
    assert_reported "ranks 0-3 on cn"
    assert_reported "first here: rank 2"
}

@test "MPI_Finalize calls into a plugin that was unloaded" {
    needs_command mpicc
    build mpicc mpi-unload.c mpi-unload -ldl
    build cc plugin.c plugin.so -shared -fPIC
    script "mpirun -n 1 --mca pml ob1 mpi-unload $CLUSTER/bin/plugin.so; true"
    assert_reported "*** Process received signal ***" # by Open MPI
    assert_crash '[.cause, .fault_address == .frames[0].address]' '["call-into-unmapped",true]'
    assert_stack '* *ompi_mpi_finalize *main *'
    needs_unloads
    assert_reported "in clean_up at plugin.c:"
}

@test "a fault under gfortran's handler" {
    needs_command gfortran
    build gfortran solver.f90 solver -fno-inline
    step solver
    assert_reported "Program received signal SIGSEGV"
    assert_crash '[.cause, .si_code]' '["null-pointer","SEGV_MAPERR"]'
    assert_crash '.frames[0] | [.function, .line]' "[\"solver::relax\",$(marked_line solver.f90 FAULT)]"
}

@test "a fault under Python's handler names the script and the extension" {
    needs_command python3
    build cc extension.c extension.so -shared -fPIC
    install -m 644 "$SAMPLES/analysis.py" "$WORK"
    step /usr/bin/python3 -u analysis.py "$CLUSTER/bin/extension.so"
    assert_reported "Fatal Python error"
    assert_crash '[.cause, .fault_address, .script]' '["null-pointer","0xc","analysis.py"]'
    assert_reported "analysis.py crashed"
    assert_reported "in look_up at extension.c"
}

@test "a JVM that handles its faults leaves no record, even when it exits with an error" {
    needs_command java
    install -m 644 "$SAMPLES/Healthy.java" "$WORK"
    step java -Xbatch -XX:TieredStopAtLevel=1 Healthy.java 3
    assert_reported "caught 200"
    assert_no_crash
}
