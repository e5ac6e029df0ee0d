// The loops that a C++ programmer would write for the kernels' jobs.
#pragma once
#include <string>

// Runs the loop for the kernel of that name, on the addresses of the kernel's arguments. `threads` is the size of its
// grid.
void run_loop(const std::string &name, void **arguments, int threads);
