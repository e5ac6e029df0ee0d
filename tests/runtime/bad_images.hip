// Code that cannot be loaded is refused by name, in little memory and time, and the device stays usable.
// DEVICE: intel-cpu
// BEFORE: {hipcc} --genco {dir}/../driver/parts/module.hip -o good.co
// ARGS: {work}/good.co
// STDERR: is cut short
// STDERR: has format 200
// STDERR: built for AMD hardware
// STDERR: is damaged
// STDERR: more than 1048576 kernels
// STDERR: more than 2147483648 bytes
#include "parts/shell.h"
#include <sys/resource.h>

hipError_t load(const std::string &bytes, size_t paddedTo = 0) {
  std::ofstream("code") << bytes;
  fs::resize_file("code", std::max(bytes.size(), paddedTo));
  hipModule_t module;
  hipModuleLoad(&module, "code");
  return hipGetLastError();
}

// An image is its magic and version, its whole length, and a body.
std::string withBody(const std::string &image, const std::string &body, uint64_t claimed = 0) {
  uint64_t length = claimed ? claimed : 20 + body.size();
  return image.substr(0, 12) + std::string((char *)&length, 8) + body;
}

void allowOnlyAFewMoreMegabytesAndSeconds() {
  rlim_t bytes = std::stoul(contents("/proc/self/statm")) * getpagesize() + (64 << 20);
  rlim_t seconds = clock() / CLOCKS_PER_SEC + 20;
  rlimit memory = {bytes, bytes}, time = {seconds, seconds};
  WANT(setrlimit(RLIMIT_AS, &memory) == 0 && setrlimit(RLIMIT_CPU, &time) == 0);
}

int main(int, char **arguments) {
  std::string bundle = contents(arguments[1]), image = bundle.substr(bundle.find(std::string("ROSEHIP", 8)));
  enterOwnFolder();
  int *value = zeroed();
  append<<<1, 1>>>(value, 1);
  WANT(take(value) == 1);
  allowOnlyAFewMoreMegabytesAndSeconds();

  HIP(load(bundle));
  HIP(load(image));
  for (size_t size : {size_t(30), bundle.size() / 2, bundle.size() - 100})
    WANT(load(bundle.substr(0, size)) == hipErrorInvalidImage);
  WANT(load(std::string(image).replace(8, 1, "\310")) == hipErrorInvalidImage);
  WANT(load("\177ELF\2\1\1\100", 64) == hipErrorNoBinaryForGpu);
  WANT(load(withBody(image, "\40\377\377")) == hipErrorInvalidImage);
  for (size_t at = 0; at < image.size() - 1; at += 7) // The bundle may end with a zero.
    WANT(load(std::string(image).replace(at, 1, 1, image[at] ^ 4)) == hipErrorInvalidImage);
  // A checksum, and a manifest of 14 MiB with 2^20 + 1 kernels, which are all there.
  std::string manyKernels = std::string(32, 0) + "\200\200\200\7\201\200\100" + std::string(14 << 20, 0);
  WANT(load(withBody(image, manyKernels)) == hipErrorInvalidImage);
  WANT(load(image, size_t(3) << 30) == hipErrorInvalidImage);
  hipModule_t module;
  FAILS(hipModuleLoadData(&module, withBody(image, "", size_t(1) << 40).data()), hipErrorInvalidImage);
  FAILS(hipModuleLoad(&module, "/dev/zero"), hipErrorInvalidImage);
  fs::remove("code");

  append<<<1, 1>>>(value, 2);
  WANT(take(value) == 2);
}
