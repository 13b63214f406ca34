# shellcheck shell=bash
# Installs what is missing and builds what is stale. Sourced by the scripts that users run, each of
# which sets $root first. All that it prints goes to standard error.
#
# Halide_ROOT and Z3_ROOT name an installation of your own. BOUNDSMITH_BUILD names another build folder.

: "${root:?}"
deps=$root/.deps
build=${BOUNDSMITH_BUILD:-$root/build}
export PATH=$deps/venv/bin:$PATH
# ccache needs this to reuse objects built with a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

build_packages=(g++ python3-venv ccache libcli11-dev libfmt-dev libpugixml-dev libssl-dev nlohmann-json3-dev
    librapidcheck-dev libsqlite3-dev libsqlitecpp-dev libtomlplusplus-dev libvalijson-dev)
# shellcheck disable=SC2034
test_packages=("${build_packages[@]}" libgmock-dev libgtest-dev chromium cvc5 ocl-icd-opencl-dev pocl-opencl-icd
    libvulkan1 mesa-vulkan-drivers)

fail() {
    echo "boundsmith: $*" >&2
    exit 2
}

# Debian and Ubuntu packages. On another system CMake names whatever it cannot find.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        sudo true 2>/dev/null ||
            fail "some packages are missing. Ask someone with root to run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    {
        "${as_root[@]}" apt-get -qq update &&
            "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
    } >&2 </dev/null || fail "could not install ${missing[*]}"
}

need_wheels() {
    cmp -s "$root/requirements.txt" "$deps/installed.txt" && [[ -x $deps/venv/bin/python ]] && return 0
    echo "Installing Halide, Z3, CMake and Ninja into $deps" >&2
    {
        python3 -m venv --clear "$deps/venv" &&
            "$deps/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps -r "$root/requirements.txt"
    } >&2 || fail "could not install the wheels in requirements.txt"
    cp "$root/requirements.txt" "$deps/installed.txt"
}

# The tests set it beside the release in requirements.txt.
need_halide_19() {
    [[ -d $deps/halide-19/halide ]] && return 0
    echo "Installing Halide 19 into $deps" >&2
    "$deps/venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --target "$deps/halide-19" \
        halide==19.0.0 >&2 || fail "could not install Halide 19"
}

wheel_folder() {
    echo "$deps"/venv/lib/python3*/site-packages
}

halide_root() {
    echo "${Halide_ROOT:-$(wheel_folder)/halide}"
}

# Configures again only when the options have changed. Once the tests have been asked for, they stay on.
configure() {
    local preset=program
    if [[ $1 == ON ]] || grep -qs -e '--preset dev' "$build/options.txt"; then
        preset=dev
    fi
    local options=(--preset "$preset" -S "$root" -B "$build" --log-level=WARNING
        "-DCMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache)"
        "-DCMAKE_BUILD_TYPE=${BOUNDSMITH_BUILD_TYPE:-Release}"
        "-DBOUNDSMITH_WERROR=${BOUNDSMITH_WERROR:-OFF}" "-DBOUNDSMITH_UNITY=${BOUNDSMITH_UNITY:-ON}"
        "-DHalide_ROOT=$(halide_root)" "-DZ3_ROOT=${Z3_ROOT:-$(wheel_folder)/z3}")
    [[ -f $build/build.ninja && $(cat "$build/options.txt" 2>/dev/null) == "${options[*]}" ]] && return 0
    echo "Building in $build, which takes a few minutes the first time" >&2
    cmake --fresh "${options[@]}" >&2 || fail "CMake could not configure the build"
    echo "${options[*]}" >"$build/options.txt"
}

# Builds a target, with the tests configured (ON) or not (OFF). Two runs at once take turns.
set_up() {
    mkdir -p "$deps" || fail "cannot write to $root"
    (
        flock 9
        need_packages "${build_packages[@]}"
        [[ $2 == OFF ]] || need_packages libgmock-dev libgtest-dev
        need_wheels
        [[ $2 == OFF ]] || need_halide_19
        configure "$2"
        # With nothing to do it says nothing.
        ninja -C "$build" -j "$(nproc)" "$1" 2>&1 |
            sed -u '/^ninja: \(Entering\|no work\)/d; /Re-checking globbed\|Checking the layers/d' >&2
        ((PIPESTATUS[0] == 0)) || fail "the build failed"
    ) 9>"$deps/lock" || exit 2
}
