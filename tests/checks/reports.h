// Reads back what ROSEHIP_CHECK has reported.
#pragma once
#include "../cases/check.h"
#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>
#include <unistd.h>

// Names the line on which it stands.
#define MARK(name) enum { name = __LINE__ };

inline std::string log_path;
inline size_t reports_seen;

inline void start_log() {
  log_path = "log-" + std::to_string(getpid()) + ".json";
  setenv("ROSEHIP_CHECK_LOG", log_path.c_str(), 1);
}

inline std::string squeezed(std::string text) {
  text.erase(std::remove_if(text.begin(), text.end(), ::isspace), text.end());
  return text;
}

// The reports since the last call, without white space.
inline std::string new_reports() {
  std::ifstream file(log_path);
  std::string all = squeezed({std::istreambuf_iterator<char>(file), {}}), fresh;
  size_t count = 0, first = std::string::npos;
  for (size_t at = 0; (at = all.find("{\"check\"", at)) != std::string::npos; at++)
    if (count++ == reports_seen)
      first = at;
  reports_seen = count;
  return first == std::string::npos ? "" : all.substr(first);
}

inline std::string line(int number) { return "\"line\":" + std::to_string(number) + "}"; }
inline std::string thread(int block, int thread) {
  return "\"block\":[" + std::to_string(block) + ",0,0],\"thread\":[" + std::to_string(thread) + ",0,0]";
}

// Waits for the device, and wants that to give `error`, and the new reports to hold each text.
#define REPORTS(error, ...) want_reports(__LINE__, error, {__VA_ARGS__})
inline void want_reports(int at, hipError_t error, std::vector<std::string> texts) {
  HIP(hipGetLastError());
  hipError_t got = hipDeviceSynchronize();
  (void)hipGetLastError();
  std::string reports = new_reports();
  bool is_right = got == error && reports.empty() == texts.empty();
  for (const std::string &text : texts)
    is_right &= reports.find(squeezed(text)) != std::string::npos;
  if (!is_right) {
    std::printf("FAIL line %d: %s, with %s\n", at, hipGetErrorName(got), reports.c_str());
    std::exit(1);
  }
}

template <class T> T *zeroed(size_t count) {
  T *memory;
  HIP(hipMalloc(&memory, count * sizeof(T)));
  HIP(hipMemset(memory, 0, count * sizeof(T)));
  return memory;
}

template <class T> T first_of(const T *memory) {
  T value;
  HIP(hipMemcpy(&value, memory, sizeof value, hipMemcpyDeviceToHost));
  return value;
}
