# shellcheck shell=bash
# Sourced by the other scripts: installing what they need, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing.
need() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

library_packages=(g++ cmake ninja-build llvm-19-dev libsleef-dev libtbb-dev libfmt-dev libcli11-dev
  nlohmann-json3-dev libxxhash-dev libboost-dev libzstd-dev zlib1g-dev opencl-c-headers
  libzip-dev libfast-float-dev libhwy-dev libopenblas0-pthread libclblast1 ocl-icd-libopencl1 pocl-opencl-icd)
# shellcheck disable=SC2034
test_packages=(libgtest-dev libgmock-dev libboost-context-dev oclgrind clang-19 locales chromium)
# shellcheck disable=SC2034
benchmark_packages=(ocl-icd-opencl-dev libomp-19-dev libthrust-dev)

# configure FOLDER [CMAKE OPTION...]
configure() {
  need "${library_packages[@]}"
  cmake -S "$root" -B "$root/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

# build [TARGET...]; it reports on standard error, which leaves standard output to the program.
build() {
  ninja -C "$root/build" -j "$(nproc)" "$@" >&2
}

# python_tools NAME: a virtual environment in build/NAME with scripts/NAME.txt, first on the PATH.
python_tools() {
  local folder=$root/build/$1 requirements=$root/scripts/$1.txt
  if ! cmp -s "$requirements" "$folder/installed.txt"; then
    need python3-venv
    echo "Installing Python packages into build/$1" >&2
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check -r "$requirements" >&2
    cp "$requirements" "$folder/installed.txt"
  fi
  PATH=$folder/bin:$PATH
}

# configure_python FOLDER [CMAKE OPTION...]: with the Python package, whose tools and test clients it installs.
configure_python() {
  need python3-dev
  python_tools python-tools
  configure "$1" -DSTREAMFUSE_PYTHON=ON -DPython_EXECUTABLE="$root/build/python-tools/bin/python" "${@:2}"
}
