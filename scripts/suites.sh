# shellcheck shell=bash
# Runs a sample of another project's GoogleTest files on one test device. Programs and results are kept, so a second call
# resumes, and another device needs no build.

COMMON_OPTIONS='[--sample COUNT] [--seed TEXT] [--only PATTERN] [--device NAME] [--seconds LIMIT] [--case-seconds LIMIT]'
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
sample=0 seed=1 seconds=1800 case_seconds=120 only=. device=pocl

# read_options OWN_NAME OWN_VALUE ARGUMENT...: sets the variable that each option names. A script has one of its own.
read_options() {
  local own=$1 usage="usage: $0 [--$1 $2] $COMMON_OPTIONS" name
  shift 2
  while (($# >= 2)) && [[ "[--$own ] $COMMON_OPTIONS" == *"[$1 "* ]]; do
    name=${1#--}
    printf -v "${name//-/_}" %s "$2"
    shift 2
  done
  if (($#)) || [[ ! $sample$seconds$case_seconds =~ ^[0-9]+$ ]]; then
    echo "$usage" >&2
    exit 2
  fi
}

# Filters a list of names. Ordering by a hash shuffles the same way on every machine.
choose() {
  grep -E -- "$only" | perl -MDigest::SHA=sha256_hex -spe 'print substr(sha256_hex("$seed $_"), 0, 16), " "' -- -seed="$seed" |
    LC_ALL=C sort | awk -v count="$sample" 'count == 0 || NR <= count { print substr($0, 18) }'
}

# Runs the cases that run.log has not seen begin, until the program ends or one is silent for too long.
run_more() {
  local line
  { printf '%s' --gtest_filter=-; sed -n 's/^\[ RUN      \] //p' run.log | tr '\n' :; } >flags
  exec 3< <(exec "$root/scripts/on" "$device" timeout "$seconds" ../program --gtest_flagfile=flags 2>&1)
  while IFS= read -r -t "$case_seconds" line; do printf '%s\n' "$line"; done <&3 >>run.log
  kill $! 2>/dev/null || true
  wait $!
}

count() { grep -acE "$1" run.log || true; }

cache_here() { export ROSEHIP_CACHE_DIR=$PWD/cache POCL_CACHE_DIR=$PWD/cache/pocl; }

# Prints a program's state and its counts of passed, skipped and all cases. A case that crashed or was stopped has failed.
run_program() (
  cd "$1" || exit
  cache_here
  local state=ran begun=-1 all
  : >run.log
  until (($(count '^\[=+\] .* ran') > 0 || $(count '^\[ RUN') == begun)); do
    begun=$(count '^\[ RUN')
    run_more || state=exit-$?
  done
  all=$(sed -n '/^\[=*\] Running \([0-9]*\) test.*/{s//\1/p;q}' run.log)
  rm -rf cache flags
  echo "${state/exit-124/timed-out} $(count '\[       OK \]') $(count '\[  SKIPPED \].*\([0-9]+ ms\)') ${all:-0}"
)

# build_program FOLDER ARGUMENT...: what a script's `build_file NAME FOLDER` calls.
build_program() { timeout "$seconds" "$root/build/bin/hipcc" -w "${@:2}" -lgtest -o "$1/program" &>"$1/build.log"; }

# run_sample RESULTS: reads names of the form PROJECT/PATH, and prints a table with a row for each project.
run_sample() {
  local names index name work result state passed skipped all
  mapfile -t names < <(choose)
  for index in "${!names[@]}"; do
    name=${names[index]}
    work=$1/${name%%/*}/$(basename "$name" .cpp)
    printf '[%d/%d] %s: ' $((index + 1)) ${#names[@]} "${work#"$1"/}" >&2
    if [[ ! -f $work/$device/result ]]; then
      mkdir -p "$work/$device"
      result='not-built 0 0 0'
      if [[ -f $work/program ]] || build_file "$name" "$work"; then result=$(run_program "$work/$device"); fi
      echo "$result" >"$work/$device/result"
    fi
    read -r state passed skipped all <"$work/$device/result"
    echo "$state, $passed of $((all - skipped)) cases pass" >&2
    echo "${name%%/*} $state $passed $skipped $all"
  done | awk '
    { files[$1]++; unbuilt[$1] += $2 == "not-built"; passed[$1] += $3; skipped[$1] += $4; failed[$1] += $5 - $3 - $4 }
    $2 != "ran" || $3 + $4 < $5 { status = 1 }
    END {
      format = "%-10s %6s %10s %7s %7s %8s\n"
      printf format, "project", "files", "not built", "passed", "failed", "skipped"
      for (name in files) printf format, name, files[name], unbuilt[name], passed[name], failed[name], skipped[name]
      exit status || !NR
    }'
}
