// Calls a routine of hipBLAS and of netlib's reference BLAS with the same arguments, and compares every array whole.
//
// A routine's parameters are a string, a letter to each. All are integers or pointers, so one signature calls them all.
//   t h s   an operation: any, one for a Hermitian update, one for a symmetric one
//   u d l   the triangle, the diagonal, the side
//   m n k   sizes                       w    a band's width
//   a b     alpha and beta              r q  the same, real
//   A T     a matrix and its step; one that a triangular solve can invert well
//   P       T, packed                   x    a vector and its step
//   C Q y   A, P and x, written         =    the last array again
#pragma once
#include "../../cases/check.h"
#include <cmath>
#include <dlfcn.h>
#include <hipblas/hipblas.h>
#include <random>
#include <string>
#include <utility>

#define BLAS(call) WANT((call) == HIPBLAS_STATUS_SUCCESS)

using Words = std::vector<intptr_t>;

template <size_t... At> int call_with(void *function, Words words, std::index_sequence<At...>) {
  WANT(function && words.size() <= sizeof...(At));
  words.resize(sizeof...(At));
  return reinterpret_cast<int (*)(decltype(intptr_t(At))...)>(function)(words[At]...);
}
inline int call(void *function, const Words &words) {
  return call_with(function, words, std::make_index_sequence<24>());
}

template <class F = void> F *reference(const std::string &name) {
  static void *library = dlopen(REFERENCE_BLAS, RTLD_NOW);
  WANT(library);
  return reinterpret_cast<F *>(dlsym(library, (name + "_").c_str()));
}

inline std::mt19937 randomness;
inline int pick(std::initializer_list<int> choices) { return choices.begin()[randomness() % choices.size()]; }
inline double uniform() { return std::uniform_real_distribution<>(-1, 1)(randomness); }

template <class T> T *on_device(const std::vector<T> &values) {
  T *copy;
  HIP(hipMalloc(&copy, values.size() * sizeof(T)));
  HIP(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}

template <class R> bool is_close(R got, R want, double scale) {
  return std::isnan(want) ? std::isnan(got)
                          : std::fabs(got - want) <= scale * (sizeof(R) == 4 ? 1e-5 : 1e-13) * (1 + std::fabs(want));
}

// The number of a trial chooses its form, its pointer mode, whether it is captured, and whether beta is zero.
template <class R>
void compare(hipblasHandle_t handle, std::string name, const std::string &parameters, bool is_complex, int trial) {
  const char *form = trial % 3 == 0 ? "" : trial % 3 == 1 ? "Batched" : "StridedBatched";
  bool is_wide = trial % 4 == 3, on_host = trial % 2 == 0, is_captured = trial % 5 == 4, hides_result = trial % 4 == 1;
  int count = *form ? 2 : 1, parts = 1 + is_complex, size = trial == 0 ? 79 : pick({1, 7, 37, 70}), step = size + 9;
  size_t each = size_t(step) * size * parts;
  BLAS(hipblasSetPointerMode(handle, on_host ? HIPBLAS_POINTER_MODE_HOST : HIPBLAS_POINTER_MODE_DEVICE));

  struct Array {
    std::vector<R> host;
    R *device;
    size_t place;
  };
  std::vector<Array> arrays;
  std::vector<void *> allocations;
  std::vector<std::vector<R>> scalars;
  std::vector<int> integers;
  integers.reserve(32);
  Words ours = {intptr_t(handle)}, theirs;
  auto add = [&](int our, int their) {
    ours.push_back(our), theirs.push_back(intptr_t(&integers.emplace_back(their)));
  };
  auto choose = [&](int first, const char *letters, std::initializer_list<int> choices) {
    int choice = pick(choices);
    add(first + choice, letters[choice]);
  };
  size_t last_array = 0;
  bool has_beta = false;
  for (char letter : parameters) {
    if (strchr("ths", letter))
      choose(HIPBLAS_OP_N, "NTC", {0, letter == 'h' ? 2 : 1, letter == 's' ? 1 : 2});
    else if (strchr("udl", letter))
      choose(letter == 'u'   ? 121
             : letter == 'd' ? 131
                             : 141,
             letter == 'u'   ? "UL"
             : letter == 'd' ? "NU"
                             : "LR",
             {0, 1});
    else if (strchr("mnkw", letter)) {
      int value = letter == 'w' ? pick({0, 1, 4})
                  : trial == 0  ? size - pick({0, 3})
                                : pick({size, size, (size + 1) / 2, 1});
      add(value, value);
    } else if (strchr("abrq", letter)) {
      bool is_beta = strchr("bq", letter);
      has_beta |= is_beta;
      auto &value = scalars.emplace_back(std::vector<R>{R(uniform()), R(uniform())});
      if (is_beta ? hides_result : trial == 7)
        value = {0, 0};
      theirs.push_back(intptr_t(value.data()));
      ours.push_back(intptr_t(on_host ? value.data() : allocations.emplace_back(on_device(value))));
    } else if (letter == '=') {
      Words again(ours.begin() + last_array, ours.end());
      ours.insert(ours.end(), again.begin(), again.end());
    } else {
      std::vector<R> values(each * count);
      for (size_t at = 0; at < values.size(); at++)
        values[at] = strchr("TP", letter)                               ? (at % parts == 0) + uniform() / 100
                     : strchr("Cy", letter) && has_beta && hides_result ? NAN
                                                                        : uniform();
      R *device = on_device(values);
      arrays.push_back({std::move(values), device, theirs.size()});
      theirs.push_back(0), allocations.push_back(device), last_array = ours.size();
      ours.push_back(
          intptr_t(trial % 3 == 1 ? allocations.emplace_back(on_device<R *>({device, device + each})) : device));
      if (int own = strchr("xy", letter) ? pick({1, 1, 3, -2}) : step; !strchr("PQ", letter))
        add(own, own);
      if (trial % 3 == 2)
        ours.push_back(each / parts);
    }
  }
  ours.push_back(count);
  // The lengths of Fortran's strings.
  theirs.insert(theirs.end(), 4, 1);
  for (int problem = 0; problem < count; problem++) {
    for (Array &array : arrays)
      theirs[array.place] = intptr_t(array.host.data() + problem * each);
    call(reference(name), theirs);
  }

  name[0] = toupper(name[0]);
  name = "hipblas" + name + form + (is_wide ? "_64" : "");
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  BLAS(hipblasGetStream(handle, &stream));
  if (is_captured)
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  BLAS(call(dlsym(RTLD_DEFAULT, name.c_str()), ours));
  // A scalar on the host is read during the call.
  scalars.assign(scalars.size(), {NAN, NAN});
  if (is_captured) {
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiateWithFlags(&executable, graph, 0));
    HIP(hipGraphDestroy(graph));
    HIP(hipGraphLaunch(executable, stream));
  }
  HIP(hipStreamSynchronize(stream));
  for (Array &array : arrays) {
    auto got = fetch(array.device, array.host.size());
    for (size_t at = 0; at < got.size(); at++)
      if (!is_close(got[at], array.host[at], parameters.find_first_of("TP") == parameters.npos ? 2 : 40)) {
        printf("FAIL %s, trial %d, argument %zu, word %zu: got %g, want %g\n", name.c_str(), trial, array.place, at,
               got[at], array.host[at]);
        exit(1);
      }
  }
  for (void *allocation : allocations)
    HIP(hipFree(allocation));
}
