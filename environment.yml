# Everything that builds, runs and tests Larmor, without root: scripts/build --conda.
# This Open MPI is CUDA-aware. docs/building.md says how to add NVRTC on a machine with no toolkit.
name: larmor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - bison
  - flex
  - openmpi 5.*
  - ucx
  - hdf5 * mpi_openmpi_*
  - cli11
  - fftw
  - fmt
  - icu
  - nlohmann_json
  - tomlplusplus
  # Pictures, tests and the bundle.
  - fortran-compiler
  - gtest
  - gmock
  - h5py
  - ipykernel
  - matplotlib-base
  - mpi4py
  - nbclient
  - numpy
  - patchelf
  - pytest
  - xarray
  - xz
