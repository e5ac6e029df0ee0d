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

# unpack_from_suite SUITE FOLDER PACKAGE...: unpacks packages of any Debian suite, leaving the system's apt alone.
unpack_from_suite() (
  local suite=$1 folder=$2 mirror package
  shift 2
  [[ -n $(debian_mirror) ]] || as_root apt-get update -qq || true
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || fail "apt knows no Debian mirror"
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  cd "$state" || exit
  mkdir -p lists/partial parts
  touch status
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >sources.list
  local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o Acquire::Languages=none -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" download "$@"
  for package in ./*.deb; do
    dpkg -x "$package" "$folder"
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
