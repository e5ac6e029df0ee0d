// For tests that run commands, among them the test's own program.
#pragma once
#include "expect.h"
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace fs = std::filesystem;

inline std::string contents(const fs::path &path) {
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Moves into a new folder, in which `./self` is this program.
inline void startShell() {
  enterOwnFolder();
  fs::create_symlink(fs::read_symlink("/proc/self/exe"), "self");
}

// What the last command printed.
inline std::string output;

inline bool passes(std::string command) {
  int status = system(("(" + command + ") >output 2>&1").c_str());
  printf("$ %s\n%s", command.c_str(), (output = contents("output")).c_str());
  return status == 0;
}

inline bool said(std::string text) { return output.find(text) != std::string::npos; }
