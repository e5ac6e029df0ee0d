// Spreads heat along a ring that is split among MPI ranks, one for each device. After each step the ranks swap the
// cells at their ends. The first rank also runs the whole ring alone, and the two results must be the same.
//
//   hipcc -O2 halo.hip -o halo $(mpicxx --showme:compile) $(mpicxx --showme:link)
//   mpirun -n 2 ./halo
#include "../check.h"
#include <mpi.h>
#include <utility>
#include <vector>

constexpr int CELLS_EACH = 4096, STEPS = 200;

// Both arrays have a halo cell before and after their own.
__global__ void step(float *next, const float *now) {
  int i = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  next[i] = now[i] + 0.25f * (now[i - 1] - 2 * now[i] + now[i + 1]);
}

// Gives this rank's part of a ring of `total` cells.
std::vector<float> spread(MPI_Comm ring, int total) {
  int rank, ranks;
  MPI_Comm_rank(ring, &rank);
  MPI_Comm_size(ring, &ranks);
  const int cells = total / ranks, left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  std::vector<float> host(cells);
  for (int i = 0; i < cells; i++)
    host[i] = (rank * cells + i) * 37 % 101;

  float *now, *next;
  CHECK(hipMalloc(&now, (cells + 2) * sizeof(float)));
  CHECK(hipMalloc(&next, (cells + 2) * sizeof(float)));
  CHECK(hipMemcpy(now + 1, host.data(), cells * sizeof(float), hipMemcpyHostToDevice));
  // MPI is given host memory only, as it cannot reach a GPU's.
  auto pass = [&](int cell, int to, int halo, int from) {
    float value;
    CHECK(hipMemcpy(&value, now + cell, sizeof value, hipMemcpyDeviceToHost));
    MPI_Sendrecv_replace(&value, 1, MPI_FLOAT, to, 0, from, 0, ring, MPI_STATUS_IGNORE);
    CHECK(hipMemcpy(now + halo, &value, sizeof value, hipMemcpyHostToDevice));
  };
  for (int i = 0; i < STEPS; i++) {
    pass(1, left, cells + 1, right);
    pass(cells, right, 0, left);
    step<<<cells / 256, 256>>>(next, now);
    CHECK(hipGetLastError());
    std::swap(now, next);
  }
  CHECK(hipMemcpy(host.data(), now + 1, cells * sizeof(float), hipMemcpyDeviceToHost));
  CHECK(hipFree(now));
  CHECK(hipFree(next));
  return host;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks, rank_here, devices;
  MPI_Comm machine;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rank_here);
  CHECK(hipGetDeviceCount(&devices));
  CHECK(hipSetDevice(rank_here % devices));
  std::printf("rank %d uses device %d of %d\n", rank, rank_here % devices, devices);

  std::vector<float> part = spread(MPI_COMM_WORLD, ranks * CELLS_EACH), whole(ranks * CELLS_EACH);
  MPI_Gather(part.data(), CELLS_EACH, MPI_FLOAT, whole.data(), CELLS_EACH, MPI_FLOAT, 0, MPI_COMM_WORLD);
  bool same = rank != 0 || whole == spread(MPI_COMM_SELF, ranks * CELLS_EACH);
  if (rank == 0)
    std::printf("%d ranks %s one\n", ranks, same ? "agree with" : "DIFFER from");
  MPI_Finalize();
  return !same;
}
