# shellcheck shell=bash
# Packages from conda-forge, which need no root.

conda_tool() {
    local tool
    for tool in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda ~/.local/bin/micromamba; do
        command -v "$tool" && return
    done
    fail "the dependencies have to come from conda-forge, and there is no micromamba, mamba or conda.
Install micromamba, which is one file and needs no root, and run this again:
    https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html
If you have the dependencies already (docs/building.md lists them), pass --system."
}

# conda_provide PREFIX SPECIFICATION creates the environment, or updates it if the file has changed.
conda_provide() {
    local prefix=$1 specification=$2 tool action=create
    local applied=$prefix/larmor-environment.yml
    cmp -s "$specification" "$applied" && return
    tool=$(conda_tool) || exit
    if [[ -d $prefix/conda-meta ]]; then action=update; fi
    say "Fetching the conda-forge environment into $prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$tool" env "$action" --prefix "$prefix" --file "$specification" ||
        fail "$tool could not $action the environment of $specification"
    cp "$specification" "$applied"
}
