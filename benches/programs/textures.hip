// An image of floats is turned and sampled with a bilinear filter, against `read_imagef` in OpenCL C.
#include "opencl.h"
#include <cmath>
#include <hip/hip_runtime.h>

constexpr size_t SIDE = 2048;

__global__ void turn(float *out, hipTextureObject_t image) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  out[y * 2048 + x] = tex2D<float>(image, 0.96f * x - 0.28f * y + 300, 0.28f * x + 0.96f * y - 300);
}

const char *SOURCE = R"(
  constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  kernel void turn(global float *out, read_only image2d_t image) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 2048 + x] = read_imagef(image, bilinear, (float2)(0.96f * x - 0.28f * y + 300, 0.28f * x + 0.96f * y - 300)).x;
  })";

hipTextureObject_t texture_of(const std::vector<float> &texels) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  HIP(hipMallocArray(&resource.res.array.array, &format, SIDE, SIDE));
  HIP(hipMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), 4 * SIDE, 4 * SIDE, SIDE,
                         hipMemcpyHostToDevice));
  hipTextureDesc sampler{};
  sampler.addressMode[0] = sampler.addressMode[1] = hipAddressModeClamp;
  sampler.filterMode = hipFilterModeLinear;
  hipTextureObject_t texture;
  HIP(hipCreateTextureObject(&texture, &resource, &sampler, nullptr));
  return texture;
}

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  std::vector<float> texels(SIDE * SIDE), ours(texels), theirs(texels);
  size_t bytes = 4 * texels.size();
  for (size_t i = 0; i < texels.size(); i++)
    texels[i] = std::sin(0.1f * (i % SIDE)) + std::cos(0.07f * (i / SIDE));
  hipTextureObject_t texture = texture_of(texels);
  float *out;
  HIP(hipMalloc(&out, bytes));
  Work rosehip = [&] {
    turn<<<dim3(SIDE / 16, SIDE / 16), dim3(16, 16)>>>(out, texture);
    HIP(hipDeviceSynchronize());
  };

  OpenCl cl;
  cl_image_format format{CL_R, CL_FLOAT};
  cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
  cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.data(), nullptr);
  cl_mem buffer = clCreateBuffer(cl.context, 0, bytes, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(cl.compile(SOURCE), "turn", nullptr);
  CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  CL(clSetKernelArg(kernel, 1, sizeof image, &image));
  Work baseline = [&] {
    size_t all[] = {SIDE, SIDE}, block[] = {16, 16};
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, 2, nullptr, all, block, 0, nullptr, nullptr));
    CL(clFinish(cl.queue));
  };

  rosehip(), baseline();
  HIP(hipMemcpy(ours.data(), out, bytes, hipMemcpyDeviceToHost));
  CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, bytes, theirs.data(), 0, nullptr, nullptr));
  // HIP's weights have eight bits.
  for (size_t i = 0; i < ours.size(); i++)
    REQUIRE(std::abs(ours[i] - theirs[i]) < 1e-3f);
  report("textures/bilinear", compare(9, rosehip, baseline));
}
