// Textures of every shape, address mode, filter and read mode, against a model on the host; and surfaces.
// BUILD: usual
// BUILD: software
// DEVICE: vulkan-8
// ENV: ROSEHIP_TEXTURES=software
#include "parts/textures.h"
#include <hip/hip_fp16.h>
#include <numeric>
#include <random>

constexpr int width = 8, height = 4, depth = 2;

float texel_at(int x, int y, int z) { return 1 + x * x + 70 * y + 300 * z + x * y; }

struct Query {
  hipTextureObject_t texture;
  int axes;
  bool layered;
  float at[3];
  int layer;
  float result;
};

// Neighbouring lanes hold different handles, which they load from memory.
__global__ void sample(Query *queries) {
  Query &q = queries[blockIdx.x * blockDim.x + threadIdx.x];
  float x = q.at[0], y = q.at[1];
  if (q.layered)
    q.result = q.axes == 1 ? tex1DLayered<float>(q.texture, x, q.layer) : tex2DLayered<float>(q.texture, x, y, q.layer);
  else if (q.axes == 3)
    tex3D(&q.result, q.texture, x, y, q.at[2]);
  else
    q.result = q.axes == 1 ? tex1D<float>(q.texture, x) : tex2D<float>(q.texture, x, y);
}

template <int> __global__ void sample_known(Query *queries, hipTextureObject_t texture) {
  Query &q = queries[threadIdx.x];
  q.result = tex2D<float>(texture, q.at[0], q.at[1]);
}

// The texel that index i stands for, or -1 for the border.
int addressed(int i, int size, hipTextureAddressMode mode) {
  int period = (i % (2 * size) + 2 * size) % (2 * size);
  if (mode == hipAddressModeBorder)
    return i >= 0 && i < size ? i : -1;
  return mode == hipAddressModeWrap     ? period % size
         : mode == hipAddressModeMirror ? std::min(period, 2 * size - 1 - period)
                                        : std::clamp(i, 0, size - 1);
}

float model(const Query &q, const hipTextureDesc &desc) {
  const int size[] = {width, height, depth};
  double sum = 0;
  for (int corner = 0; corner < 1 << q.axes; corner++) {
    int index[] = {0, 0, q.layered ? std::clamp(q.layer, 0, depth - 1) : 0};
    double weight = 1;
    for (int axis = 0; axis < q.axes; axis++) {
      bool linear = desc.filterMode == hipFilterModeLinear, second = corner >> axis & 1;
      double x = q.at[axis] * (desc.normalizedCoords ? size[axis] : 1) - (linear ? 0.5 : 0);
      double fraction = linear ? x - std::floor(x) : 0;
      index[axis] = addressed(std::floor(x) + second, size[axis], desc.addressMode[axis]);
      weight *= second ? fraction : 1 - fraction;
    }
    sum += (index[0] | index[1] | index[2]) < 0 ? 0 : weight * texel_at(index[0], index[1], index[2]);
  }
  return sum;
}

void shapes_and_modes() {
  std::vector<Query> queries;
  std::vector<float> wanted;
  std::mt19937 random(1);
  for (int shape = 0; shape < 5; shape++) {
    int axes = shape % 3 + 1;
    bool layered = shape >= 3;
    hipExtent extent = make_hipExtent(width, axes > 1 ? height : 0, axes > 2 || layered ? depth : 0);
    std::vector<float> texels;
    for (int z = 0; z < depth; z++)
      for (int i = 0; i < width * (axes > 1 ? height : 1); i++)
        texels.push_back(texel_at(i % width, i / width, z));
    hipResourceDesc resource = resource_for(array_of(texels, extent, layered ? hipArrayLayered : 0));

    for (int mode = 0; mode < 16; mode++) {
      auto address = hipTextureAddressMode(mode % 4);
      bool repeats = address == hipAddressModeWrap || address == hipAddressModeMirror;
      hipTextureDesc desc = sampling(address, mode & 4, mode & 8 || repeats);
      hipTextureObject_t texture = texture_for(resource, desc);
      for (int i = 0; i < 24; i++) {
        Query q = {texture, axes, layered, {}, int(random() % 4) - 1};
        // Sixteenths of a texel are exact in the filter's weights. Every other query lies on an edge.
        for (int axis = 0, size = width; axis < 3; axis++, size /= 2)
          q.at[axis] = (int(random() % (64 * size) & (i % 2 ? ~15 : ~0)) - 32 * size) / 16.0f /
                       (desc.normalizedCoords ? size : 1);
        queries.push_back(q);
        wanted.push_back(model(q, desc));
      }
    }
  }
  Query *device = on_device(queries);
  sample<<<queries.size() / 64, 64>>>(device);
  std::vector<Query> got = fetch(device, queries.size());
  for (size_t i = 0; i < got.size(); i++)
    WANT(got[i].result == wanted[i]);

  // A kernel is specialised for its first three textures, and its fourth takes the general code.
  void (*kernels[])(Query *, hipTextureObject_t) = {sample_known<0>, sample_known<1>, sample_known<2>, sample_known<3>};
  for (int mode = 0; mode < 16; mode++) {
    int own = 4 * (mode / 4) + (mode + mode / 4) % 4, first = (16 + own) * 24;
    HIP(hipMemcpy(device, &queries[first], 24 * sizeof(Query), hipMemcpyHostToDevice));
    kernels[mode / 4]<<<1, 24>>>(device, queries[first].texture);
    got = fetch(device, 24);
    for (int i = 0; i < 24; i++)
      WANT(got[i].result == wanted[first + i]);
  }
}

struct Formats {
  hipTextureObject_t linear, pitched, mirrored, unorm, snorm, srgb, halves;
};

texture<short2, hipTextureType1D, hipReadModeNormalizedFloat> reference;

__global__ void read_formats(Formats t) {
  EXPECT(tex1Dfetch<short2>(t.linear, hidden(1)) == make_short2(-32768, 5) &&
         tex1Dfetch<int2>(t.linear, 1).x == -32768);
  EXPECT(tex1Dfetch<short2>(t.linear, hidden(2)) == 0 && tex1Dfetch<short2>(t.linear, hidden(-1)) == 0);
  EXPECT(tex1Dfetch(reference, 0) == make_float2(1, 0) && tex1Dfetch(reference, 1).x == -1);
  EXPECT(tex2D<unsigned>(t.pitched, hidden(2.5f), 1) == 0xf0000012);
  EXPECT(tex2Dgather<uint4>(t.pitched, hidden(2.0f), 1) - 0xf0000000 == make_uint4(0x11, 0x12, 2, 1));
  EXPECT(tex2Dgather<uint4>(t.mirrored, hidden(-0.4f), 1.5f) - 0xf0000000 == make_uint4(2, 1, 0x11, 0x12));
  // A GPU's own filter blends such channels in 16 bits.
  float4 error = tex1D<float4>(t.unorm, hidden(1.0f)) - make_float4(0.5f, 0.5f, 0.2f, 1);
  EXPECT(fabsf(error.x) + fabsf(error.y) + fabsf(error.z) + fabsf(error.w) < 0x1p-15f);
  EXPECT(tex1D<float>(t.snorm, hidden(0.0f)) == -1 && tex1D<float>(t.snorm, 1) == 64 / 127.0f);
  float4 colour = tex1D<float4>(t.srgb, hidden(0.0f));
  EXPECT(colour.x == 0 && fabsf(colour.y - 1) < 1e-6f && fabsf(colour.z - 0.0331048f) < 1e-6f && colour.w == 1);
  EXPECT(tex1D<float>(t.halves, hidden(0.75f)) == -0.375f);
}

void formats() {
  Formats t;
  hipResourceDesc linear{}, pitched{};
  linear.resType = hipResourceTypeLinear;
  linear.res.linear = {on_device<short2>({{32767, 0}, {-32768, 5}}), hipCreateChannelDesc<short2>(), 8};
  t.linear = texture_for(linear);
  HIP(hipBindTexture(nullptr, reference, linear.res.linear.devPtr, 8));

  std::vector<unsigned> rows(128);
  for (unsigned i = 0; i < 128; i++)
    rows[i] = 0xf0000000 + i / 64 * 16 + i % 64;
  pitched.resType = hipResourceTypePitch2D;
  pitched.res.pitch2D = {on_device(rows), hipCreateChannelDesc<unsigned>(), 5, 2, 256};
  t.pitched = texture_for(pitched);
  t.mirrored = texture_for(pitched, sampling(hipAddressModeMirror, false, true));

  hipExtent two = make_hipExtent(2, 0, 0);
  hipResourceDesc colours = resource_for(array_of<uchar4>({{0, 255, 51, 255}, {255, 0, 51, 255}}, two));
  t.unorm = texture_for(colours, sampling(hipAddressModeClamp, true, false, hipReadModeNormalizedFloat));
  hipTextureDesc as_float = sampling(hipAddressModeClamp, false, false, hipReadModeNormalizedFloat);
  t.snorm = texture_for(resource_for(array_of<signed char>({-128, 64}, two)), as_float);
  as_float.sRGB = 1;
  t.srgb = texture_for(colours, as_float);
  t.halves = texture_for(resource_for(array_of<__half>({-1.0f, 1.5f}, two, 0, hipCreateChannelDescHalf())),
                         sampling(hipAddressModeClamp, true));
  read_formats<<<1, 20>>>(t);
  want_expectations_met();
}

__global__ void read_levels(hipTextureObject_t mipmap, hipTextureObject_t cube, hipTextureObject_t cube_mipmap) {
  EXPECT(tex2DLod<float>(mipmap, 0.3f, 0.3f, hidden(1.25f)) == 125 && tex2DLod<float>(mipmap, 0.9f, 0, 7) == 200);
  EXPECT(tex2DGrad<float>(mipmap, 0.3f, 0.3f, hidden(make_float2(0.1f, 0)), make_float2(0, 0.5f)) == 100);
  // One direction into each face. A face has four texels, numbered in rows.
  const float3 directions[] = {{2, -1, 1}, {-2, -1, 1}, {1, 2, -1}, {1, -2, -1}, {1, 1, 2}, {1, 1, -2}};
  const int texels[] = {2, 7, 9, 15, 17, 20};
  float3 d = directions[threadIdx.x];
  EXPECT(texCubemap<int>(cube, d.x, d.y, d.z) == texels[threadIdx.x]);
  // A step along the direction moves nothing. At this distance, one of 2 across it moves by two texels of four.
  float4 along = {d.x, d.y, d.z, 0}, across = threadIdx.x < 2 ? float4(0, 2, 0, 0) : float4(2, 0, 0, 0);
  EXPECT(texCubemapGrad<float>(cube_mipmap, d.x, d.y, d.z, along, along) == 0);
  EXPECT(texCubemapLayeredGrad<float>(cube_mipmap, d.x, d.y, d.z, 0, along, across + along) == 100);
}

// Three levels from 4 by 4 down, each filled with a hundred times its number.
hipTextureObject_t mipmap_of(size_t faces, unsigned flags) {
  hipResourceDesc mipmap{};
  mipmap.resType = hipResourceTypeMipmappedArray;
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  HIP(hipMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &format, make_hipExtent(4, 4, faces), 3, flags));
  for (int level = 0, size = 4; level < 3; level++, size /= 2) {
    hipArray_t array;
    HIP(hipGetMipmappedArrayLevel(&array, mipmap.res.mipmap.mipmap, level));
    fill(array, std::vector<float>(6 * size * size, 100 * level), make_hipExtent(size, size, faces));
  }
  hipTextureDesc desc = sampling(hipAddressModeClamp, false, true);
  desc.mipmapFilterMode = hipFilterModeLinear;
  desc.maxMipmapLevelClamp = 9;
  return texture_for(mipmap, desc);
}

void levels_and_cubes() {
  std::vector<int> faces(24);
  for (int i = 0; i < 24; i++)
    faces[i] = i;
  hipResourceDesc cube = resource_for(array_of(faces, make_hipExtent(2, 2, 6), hipArrayCubemap));
  read_levels<<<1, 6>>>(mipmap_of(0, 0), texture_for(cube), mipmap_of(6, hipArrayCubemap));
  want_expectations_met();
}

// Some threads lie outside the surface: they read zero, and their writes are dropped.
__global__ void mirror_layers(hipSurfaceObject_t surface) {
  int x = int(threadIdx.x) - 1, y = threadIdx.y, offset = x * int(sizeof(short2));
  short2 value;
  surf2DLayeredread(&value, surface, offset, y, 0);
  EXPECT(value == (x >= 0 && x < 3 && y < 2 ? make_short2(x, y + 1) : short2(0)));
  EXPECT(surf2Dread<short2>(surface, offset, y, hipBoundaryModeClamp) == make_short2(min(max(x, 0), 2), min(y, 1) + 1));
  surf2DLayeredwrite(make_short2(-value.y, -value.x), surface, offset, y, 1);
}

void surfaces() {
  std::vector<short2> texels(12, short2(0));
  for (int i = 0; i < 6; i++)
    texels[i] = make_short2(i % 3, i / 3 + 1);
  hipArray_t array = array_of(texels, make_hipExtent(3, 2, 2), hipArrayLayered | hipArraySurfaceLoadStore);
  hipResourceDesc resource = resource_for(array);
  hipSurfaceObject_t surface;
  HIP(hipCreateSurfaceObject(&surface, &resource));
  mirror_layers<<<1, dim3(5, 3)>>>(surface);
  want_expectations_met();

  hipMemcpy3DParms copy{};
  copy.srcArray = array;
  copy.dstPtr = make_hipPitchedPtr(texels.data(), 3 * sizeof(short2), 3, 2);
  copy.extent = make_hipExtent(3, 2, 2);
  copy.kind = hipMemcpyDeviceToHost;
  HIP(hipMemcpy3D(&copy));
  for (int i = 0; i < 6; i++)
    WANT(texels[i] == make_short2(i % 3, i / 3 + 1) && texels[6 + i] == make_short2(-(i / 3 + 1), -(i % 3)));
}

struct Shapes {
  hipSurfaceObject_t line, volume, cube_surface;
  hipTextureObject_t cubes, bordered;
};

__global__ void use_shapes(Shapes s) {
  int t = threadIdx.x;
  EXPECT(surf1Dread<int>(s.line, 4 * t) == t && surf3Dread<int>(s.volume, 4 * (t % 2), t / 2 % 2, t / 4) == t);
  EXPECT(surfCubemapLayeredread<int>(s.cube_surface, 4, 0, t, 1) == 24 + 4 * t + 1);
  EXPECT(texCubemapLayered<int>(s.cubes, hidden(2.0f), -1, 1, t % 2) == 24 * (t % 2) + 2);
  EXPECT(tex1D<int>(s.bordered, hidden(t - 2.5f)) == (t < 3 ? 77 : t - 3));
  __syncthreads();
  surf3Dwrite(-t, s.volume, 4 * (t % 2), t / 2 % 2, t / 4);
  __syncthreads();
  EXPECT(surf3Dread<int>(s.volume, 4, 0, 1) == -5);
}

__global__ void write_outside(hipSurfaceObject_t line) { surf1Dwrite(1, line, -4, hipBoundaryModeTrap); }

void other_shapes() {
  std::vector<int> numbers(48);
  std::iota(numbers.begin(), numbers.end(), 0);
  auto resource = [&](hipExtent extent, unsigned flags) {
    return resource_for(array_of(numbers, extent, flags | hipArraySurfaceLoadStore));
  };
  hipResourceDesc line = resource({8, 0, 0}, 0), volume = resource({2, 2, 2}, 0);
  hipResourceDesc cubes = resource({2, 2, 12}, hipArrayCubemap | hipArrayLayered);
  hipTextureDesc bordered = sampling(hipAddressModeBorder);
  bordered.borderColor[0] = 77;
  Shapes s{.cubes = texture_for(cubes), .bordered = texture_for(line, bordered)};
  HIP(hipCreateSurfaceObject(&s.line, &line));
  HIP(hipCreateSurfaceObject(&s.volume, &volume));
  HIP(hipCreateSurfaceObject(&s.cube_surface, &cubes));
  use_shapes<<<1, 6>>>(s);
  want_expectations_met();
  write_outside<<<1, 1>>>(s.line);
  WANT(hipDeviceSynchronize() != hipSuccess);
}

int main() {
  shapes_and_modes();
  formats();
  levels_and_cubes();
  surfaces();
  other_shapes();
}
