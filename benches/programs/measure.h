// Timing and reporting for the benchmark programs.
//
// A program's arguments are `wall` or `cpu`, for the clock, and then the prefixes of the rows that it should run. It
// prints each row as a line of JSON.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <string>
#include <vector>

#define REQUIRE(condition)                                                                                             \
  do {                                                                                                                 \
    if (!(condition)) {                                                                                                \
      std::fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);                                   \
      std::exit(1);                                                                                                    \
    }                                                                                                                  \
  } while (0)
#define HIP(call) REQUIRE((call) == hipSuccess)

inline clockid_t chosen_clock = CLOCK_MONOTONIC;
inline std::vector<std::string> prefixes;

inline void read_arguments(int count, char **arguments) {
  REQUIRE(count >= 2);
  chosen_clock = std::string(arguments[1]) == "cpu" ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
  prefixes.assign(arguments + 2, arguments + count);
}

inline bool wanted(const std::string &row) {
  auto starts_row = [&](const std::string &prefix) { return row.rfind(prefix, 0) == 0; };
  return prefixes.empty() || std::any_of(prefixes.begin(), prefixes.end(), starts_row);
}

using Work = std::function<void()>;

inline double seconds(const Work &work) {
  timespec start, end;
  clock_gettime(chosen_clock, &start);
  work();
  clock_gettime(chosen_clock, &end);
  return end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) * 1e-9;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

struct Times {
  double rosehip, baseline;
  // The quartiles of the ratio of the two in each round.
  double low = 0, high = 0;
};

// The two sides take turns, so that a change in the machine's load falls on both. `prepare` is not timed.
inline Times compare(int rounds, const Work &rosehip, const Work &baseline, const Work &prepare = [] {}) {
  std::vector<double> ours, theirs, ratios;
  for (int round = 0; round < rounds; round++) {
    prepare();
    ours.push_back(seconds(rosehip));
    theirs.push_back(seconds(baseline));
    ratios.push_back(ours.back() / theirs.back());
  }
  std::sort(ratios.begin(), ratios.end());
  return {median(ours), median(theirs), ratios[rounds / 4], ratios[rounds * 3 / 4]};
}

// `more` holds further JSON members, each after a comma.
inline void report(const std::string &row, Times times, const std::string &more = "") {
  std::printf(R"({"name": "%s", "rosehip": %g, "baseline": %g%s})", row.c_str(), times.rosehip, times.baseline,
              more.c_str());
  std::printf("\n");
  std::fflush(stdout);
}

// A field of /proc/self/status, such as VmRSS, in bytes.
inline double memory_bytes(const std::string &field) {
  std::FILE *status = std::fopen("/proc/self/status", "r");
  REQUIRE(status);
  double kilobytes = -1;
  for (char line[256]; std::fgets(line, sizeof line, status);)
    std::sscanf(line, (field + ": %lf").c_str(), &kilobytes);
  std::fclose(status);
  REQUIRE(kilobytes >= 0);
  return kilobytes * 1024;
}
