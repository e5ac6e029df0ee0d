# shellcheck shell=bash
# Builds ggml, and the programs over it. Debian's sources of those have no ggml of their own.

# shellcheck source=scripts/suites.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/suites.sh"
trees=$root/build/app-tests

# build NAME SOURCES 'TARGET...' OPTION...: builds in the tree NAME-build, unless that is done.
build() {
  local tree=$trees/$1-build targets
  read -ra targets <<<"$3"
  [[ ! -f $tree/built ]] || return 0
  mkdir -p "$tree"
  echo "building $1: the log is $tree/log" >&2
  cmake -S "$2" -B "$tree" -DCMAKE_BUILD_TYPE=Release "${@:4}" &>"$tree/log"
  cmake --build "$tree" --parallel "$(nproc)" --target "${targets[@]}" &>>"$tree/log"
  touch "$tree/built"
}

# build_ggml SOURCES: by its own documented commands. With an empty name, the sources are Debian's.
build_ggml() {
  "$root/scripts/setup" gtest
  [[ -n $1 ]] || "$root/scripts/setup" ggml
  local -x PATH=$root/build/bin:$PATH
  HIPCXX=$(hipconfig -l)/clang HIP_PATH=$(hipconfig -R) \
    build ggml "${1:-$root/.deps/ggml/ggml}" test-backend-ops -DGGML_HIP=ON -DGPU_TARGETS=gfx1030
}

# build_over_ggml NAME 'TARGET...': builds NAME.cpp, from `source` or else from Debian, and enters a folder to work in.
build_over_ggml() {
  build_ggml ''
  cmake --install "$trees/ggml-build" --prefix "$trees/ggml-installed" >/dev/null
  [[ -n $source ]] || "$root/scripts/setup" "$1"
  source=$(realpath "${source:-$root/.deps/$1/$1.cpp}")
  export LD_LIBRARY_PATH=$trees/ggml-installed/lib:$root/build/lib
  build "$1" "$source" "$2" "-D${1^^}_USE_SYSTEM_GGML=ON" "-DCMAKE_PREFIX_PATH=$trees/ggml-installed;$root/build"
  PATH=$trees/$1-build/bin:$PATH
  mkdir -p "$trees/$1"
  cd "$trees/$1" || exit
  cache_here
}

python() {
  "$root/scripts/setup" models
  "$root/.deps/models/env/bin/python" "$@"
}

# download MODEL: puts it in the folder `weights`, from Hugging Face.
download() {
  python -c 'import sys, huggingface_hub as hub
hub.snapshot_download(sys.argv[1], local_dir="weights", allow_patterns=["*.json", "*.txt", "model.safetensors"])' "$1"
}

on_device() { "$root/scripts/on" "$device" timeout "$seconds" "$@"; }

fail() {
  echo "$*" >&2
  exit 1
}
