// ROSEHIP_TRACE and HIP_LAUNCH_BLOCKING. The program runs itself with each.
#include "parts/shell.h"
#include <regex>
#include <roctracer/roctx.h>

void child(std::string task) {
  int *value = zeroed();
  hipStream_t stream = newStream();
  if (task == "blocking") {
    static std::atomic<bool> hasRun;
    auto late = [](void *) { std::this_thread::sleep_for(std::chrono::milliseconds(100)), hasRun = true; };
    append<<<1, 1, 0, stream>>>(value, 1);
    HIP(hipLaunchHostFunc(stream, late, nullptr));
    append<<<1, 1, 0, stream>>>(value, 2);
    WANT(hasRun);
    return;
  }
  roctxRangePushA("a \"range\"");
  append<<<1, 1>>>(value, 1);
  roctxRangeStop(roctxRangeStartA("loose"));
  roctxRangePop();
  WANT(take(value) == 1);
  // These are still running at exit.
  append<<<1, 1, 0, stream>>>(value, 2);
  append<<<1, 1, 0, stream>>>(value, 3);
}

int main(int argc, char **argv) {
  if (argc == 2)
    return child(argv[1]), 0;
  startShell();
  WANT(passes("HIP_LAUNCH_BLOCKING=1 ./self blocking"));

  WANT(passes("ROSEHIP_TRACE='é %p.json' ./self trace && mv é*.json trace.json"));
  WANT(std::regex_search(output, std::regex(R"(\n +3 +[0-9.]+ +[0-9.]+  append\(int\*, int\))")));
  WANT(passes("python3 -m json.tool --compact --sort-keys trace.json"));
  auto count = [](std::string category, std::string name, std::string place) {
    std::regex event(R"("cat":")" + category + R"(","dur":[0-9.]+,"name":")" + name + R"([^"]*","ph":"X",)" + place);
    return std::distance(std::sregex_iterator(output.begin(), output.end(), event), {});
  };
  WANT(count("call", "hipLaunchKernel", R"("pid":0)") == 3 && count("build", "append", R"("pid":0)") == 1);
  WANT(count("kernel", "append", R"("pid":1,"tid":0)") == 1 && count("kernel", "append", R"("pid":1,"tid":1)") == 2);
  WANT(count("copy", "Copy of 4 bytes", R"("pid":1,"tid":0)") == 1);
  WANT(said(R"("name":"a \"range\"","ph":"B")") && said(R"("ph":"E")") && said(R"("name":"loose","ph":"e")"));

  WANT(passes("ROSEHIP_TRACE=missing/trace.json ./self trace") && said("cannot write the trace to missing/trace.json"));
}
