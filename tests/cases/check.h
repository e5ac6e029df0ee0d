// A case exits 0 when every check holds, and otherwise prints the first that fails.
#pragma once
#include <hip/hip_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define WANT(cond)                                                                                                     \
  do {                                                                                                                 \
    if (!(cond)) {                                                                                                     \
      std::printf("FAIL line %d: %s\n", __LINE__, #cond);                                                              \
      std::exit(1);                                                                                                    \
    }                                                                                                                  \
  } while (0)
#define HIP(call) WANT((call) == hipSuccess)

// Device memory filled with a poison byte, so that an unwritten element shows.
template <class T> T *poisoned(size_t n) {
  T *p;
  HIP(hipMalloc(&p, n * sizeof(T)));
  HIP(hipMemset(p, 0xA5, n * sizeof(T)));
  // The fill may still be running, and a non-blocking stream would not wait for it.
  HIP(hipStreamSynchronize(nullptr));
  return p;
}

template <class T> std::vector<T> fetch(const T *device, size_t n) {
  HIP(hipGetLastError());
  std::vector<T> host(n);
  HIP(hipMemcpy(host.data(), device, n * sizeof(T), hipMemcpyDeviceToHost));
  return host;
}

template <class T, class F> void want_each(const T *device, int n, F expected) {
  auto got = fetch(device, n);
  for (int i = 0; i < n; i++)
    if (got[i] != T(expected(i))) {
      std::printf("FAIL element %d: got %g, want %g\n", i, double(got[i]), double(T(expected(i))));
      std::exit(1);
    }
}
