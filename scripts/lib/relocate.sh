# shellcheck shell=bash
# Copies programs into the folder $stage with all that they load. They find their libraries by a
# relative run path: LD_LIBRARY_PATH would also push those on the node's compiler and Python.

# shellcheck disable=SC2154 # common.sh sets build_dir
stage=$build_dir/larmor-bundle

# The node has its own glibc and CUDA. It has a C++ runtime too, which its compiler's kernels may
# need, so only conda's is taken: that one is newer than a distribution's, and can't be done without.
is_left_to_node() {
    case ${1##*/} in
        ld-linux* | lib[cm].so* | libmvec.so* | libdl.so* | libpthread.so* | librt.so* | \
            libutil.so* | libresolv.so* | libanl.so* | libcuda* | libnvidia-* | libnvrtc*) true ;;
        libstdc++.so* | libgcc_s.so*) [[ $1 == /lib* || $1 == /usr/lib* ]] ;;
        *) false ;;
    esac
}

# One line a library that a file loads: its name, and its path.
libraries_of() { ldd "$1" | sed -n 's|^\s*\(\S*\) => \(/.*\) (0x.*|\1 \2|p'; }

library_path() { libraries_of "$1" | sed -n "s|^$2\.so\S* ||p"; }

# copy_binary FILE FOLDER NAME
copy_binary() {
    local copy=$stage/$2/$3
    install -D "$1" "$copy"
    strip --strip-debug "$copy"
    patchelf --force-rpath --set-rpath \
        "\$ORIGIN:\$ORIGIN/$(realpath -m --relative-to="$stage/$2" "$stage/lib")" "$copy"
}

# pack FILE FOLDER [NAME] copies a file into a folder of the bundle, and its libraries into lib/.
pack() {
    local name path
    [[ -e $1 ]] || return 0
    mkdir -p "$stage/$2"
    if [[ ! -f $1 ]] || ! cmp -s -n 4 "$1" <(printf '\177ELF'); then
        cp -rL "$1" "$stage/$2"
        return
    fi
    copy_binary "$1" "$2" "${3:-${1##*/}}"
    while read -r name path; do
        [[ -e $stage/lib/$name ]] || is_left_to_node "$path" || copy_binary "$path" lib "$name"
    done < <(libraries_of "$1")
}

open_mpi_path() { ompi_info --parsable --path "$1" | sed -n "s/^path:$1://p"; }

# Plugins for OpenSHMEM, for measuring, and for networks that Debian's Open MPI doesn't enable.
is_spare_plugin() { [[ ${1##*/} =~ ^mca_(atomic|memheap|scoll|spml|sshmem|mtl)_|_(ofi|openib|ucx)\.so|perftest ]]; }

# pack_plugins FOLDER FILE...
pack_plugins() {
    local folder=$1 plugin
    shift
    mkdir -p "$stage/$folder"
    for plugin; do is_spare_plugin "$plugin" || pack "$plugin" "$folder"; done
}

# pack_open_mpi LAUNCHER lays Open MPI 4 or 5 out as scripts/bundled/activate expects.
pack_open_mpi() {
    local bin libmpi pmix_lib ucx_lib file
    bin=$(open_mpi_path bindir)
    pack "$(readlink -f "$1")" bin mpirun
    ln -s mpirun "$stage/bin/mpiexec"
    for file in ompi_info orted prte prted prterun; do pack "$bin/$file" bin; done
    pack_plugins lib/openmpi "$(open_mpi_path pkglibdir)"/mca_*.so
    pack "$(open_mpi_path pkgdatadir)" share
    pack "$(open_mpi_path datadir)/prte" share
    pack "$(open_mpi_path sysconfdir)/openmpi-mca-params.conf" etc
    touch "$stage"/etc/{openmpi,prte}-default-hostfile

    # Open MPI 4 reaches PMIx through a plugin, and 5 directly.
    libmpi=$(library_path "$bin/ompi_info" libmpi)
    pmix_lib=$(for file in "$libmpi" "$(open_mpi_path pkglibdir)"/mca_pmix_ext*.so; do
        if [[ -e $file ]]; then library_path "$file" libpmix; fi
    done)
    pmix_lib=$(dirname "$(readlink -f "$pmix_lib")")
    pack_plugins lib/pmix "$pmix_lib"/pmix/*.so
    pack "$pmix_lib/../share/pmix" share

    ucx_lib=$(library_path "$libmpi" libucs)
    if [[ -n $ucx_lib ]]; then pack_plugins lib/ucx "${ucx_lib%/*}"/ucx/*.so.0; fi
}
