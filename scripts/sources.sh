# shellcheck shell=bash
# Where scripts/setup gets things: Debian, conda-forge and PyPI.

say() { printf 'setup: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "there is no sudo, so run this as root and try again: $*"
  fi
}

# debian_packages PACKAGE...: installs those that are missing.
debian_packages() {
  command -v dpkg-query >/dev/null || {
    say "this system is not Debian, so it must already have the equivalents of: $*"
    return
  }
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing Debian's ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands this.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# in_suite TYPE SUITE OPTION...: moves to a scratch folder, and defines `suite_apt`, an apt-get that knows only that
# suite and leaves the system's alone. TYPE is deb or deb-src. Call it in a subshell.
in_suite() {
  local mirror
  [[ -n $(debian_mirror) ]] || as_root apt-get update -qq || true
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || fail "apt knows no Debian mirror"
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  cd "$state" || exit
  mkdir -p lists/partial parts
  touch status
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >sources.list
  suite_apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o Acquire::Languages=none -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)" "${@:3}")
  "${suite_apt[@]}" update
}

# suite_with PACKAGE VERSION: prints the first suite whose package has a version that starts so. Versions move among them.
suite_with() {
  local suite
  for suite in forky sid experimental trixie; do
    if (in_suite deb "$suite" && [[ $("${suite_apt[@]}" --print-uris download "$1" 2>/dev/null) == *"$1_$2"* ]]); then
      echo "$suite"
      return
    fi
  done
  fail "no suite of Debian has $1 $2"
}

# unpack_from_suite SUITE FOLDER PACKAGE...
unpack_from_suite() (
  in_suite deb "$1"
  "${suite_apt[@]}" download "${@:3}"
  for package in ./*.deb; do
    dpkg -x "$package" "$2"
  done
)

# unpack_system SUITE ARCHITECTURE FOLDER PACKAGE...: unpacks the packages and all that they need, down to the C library.
unpack_system() (
  in_suite deb "$1" -o "APT::Architecture=$2" -o "APT::Architectures=$2"
  "${suite_apt[@]}" install --download-only --no-install-recommends "${@:4}" >/dev/null
  for package in archives/*.deb; do
    dpkg -x "$package" "$3"
  done
  ln -s usr/lib "$3/lib"
)

# unpack_sources SUITE FOLDER PACKAGE...: unpacks each source package's upstream tarballs as FOLDER/PACKAGE.
unpack_sources() (
  in_suite deb-src "$1"
  "${suite_apt[@]}" source --tar-only --download-only "${@:3}" >/dev/null || fail "the mirror lacks the sources of ${*:3}"
  for package in "${@:3}"; do
    mkdir "$2/$package"
    tar -xf "$package"_*.orig.tar.* -C "$2/$package" --strip-components=1 --no-same-owner
    for component in "$package"_*.orig-*.tar.*; do
      [[ -f $component ]] || continue
      folder=${component#*.orig-} && folder=$2/$package/${folder%%.tar.*}
      mkdir -p "$folder"
      tar -xf "$component" -C "$folder" --strip-components=1 --no-same-owner
    done
  done
)

find_conda() { command -v micromamba || command -v conda || true; }

# conda_environment FOLDER PACKAGE...
conda_environment() {
  local conda
  conda=$(find_conda)
  [[ -n $conda ]] || fail "${*:2} comes from conda-forge: install micromamba or conda, and try again"
  # Copies, not hard links, so that changing the folder's owner leaves the package cache alone.
  "$conda" create --quiet --yes --copy --override-channels --channel conda-forge --prefix "$@" >/dev/null
}

# python_packages FOLDER REQUIREMENT...
python_packages() {
  python3 -c 'import ensurepip' 2>/dev/null || debian_packages python3-venv
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}
