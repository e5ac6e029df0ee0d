// Texture references, and the driver API's descriptions of a texture object.
#include "parts/expect.h"

texture<float, 1> line;

__global__ void sample(float *out, hipTextureObject_t object) {
  out[0] = tex1D(line, 1.0f);
  out[1] = tex1D(line, 9.0f);
  out[2] = tex2D<float>(object, 0.75f, 0.25f);
}

int main() {
  const float values[] = {10, 20, 30, 40};
  const unsigned char bytes[] = {0, 255, 7, 9};
  hipArray_t array, image;
  HIP_ARRAY_DESCRIPTOR shape = {4, 0, HIP_AD_FORMAT_FLOAT, 1};
  HIP(hipArrayCreate(&array, &shape));
  HIP(hipMemcpyHtoA(array, 0, values, sizeof values));
  shape = {2, 2, HIP_AD_FORMAT_UNSIGNED_INT8, 1};
  HIP(hipArrayCreate(&image, &shape));
  HIP(hipMemcpy2DToArray(image, 0, 0, bytes, 2, 2, 2, hipMemcpyHostToDevice));

  HIP_RESOURCE_DESC resource = {HIP_RESOURCE_TYPE_ARRAY, {{image}}}, keptResource;
  HIP_TEXTURE_DESC sampler = {.flags = HIP_TRSF_NORMALIZED_COORDINATES}, keptSampler;
  hipTextureObject_t object;
  HIP(hipTexObjectCreate(&object, &resource, &sampler, nullptr));
  HIP(hipTexObjectGetResourceDesc(&keptResource, object));
  HIP(hipTexObjectGetTextureDesc(&keptSampler, object));
  WANT(keptResource.res.array.hArray == image && keptSampler.flags == sampler.flags);

  // The first launch keeps the settings that it was given.
  float *out = poisoned<float>(6), border[] = {-1, 0, 0, 0};
  HIP(hipBindTextureToArray(line, array));
  sample<<<1, 1>>>(out, object);
  HIP(hipTexRefSetFilterMode(&line, hipFilterModeLinear));
  HIP(hipTexRefSetAddressMode(&line, 0, hipAddressModeBorder));
  HIP(hipTexRefSetBorderColor(&line, border));
  sample<<<1, 1>>>(out + 3, object);
  WANT(fetch(out, 6) == std::vector<float>({20, 40, 1, 15, -1, 1}));

  HIP(hipTexRefGetArray(&image, &line));
  WANT(image == array);
  HIP(hipUnbindTexture(line));
  FAILS(hipTexRefGetArray(&image, &line), hipErrorInvalidValue);
  HIP(hipTexObjectDestroy(object));
  FAILS(hipTexObjectDestroy(object), hipErrorInvalidValue);
}
