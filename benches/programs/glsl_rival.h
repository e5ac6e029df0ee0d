// A kernel in GLSL, on the one Vulkan device that scripts/on exposes. Its arguments are push constants.
#pragma once
#include "race.h"
#include <vulkan/vulkan.h>

#define VK(call) REQUIRE((call) == VK_SUCCESS)

class GlslRival : public Rival {
public:
  // The file's function of this name becomes the shader's entry point.
  GlslRival(const std::string &file, const std::string &name) {
    open();
    std::string command = "../.deps/vulkan/env/bin/glslang --quiet --target-env vulkan1.2 -o /dev/stdout -DKERNEL=";
    std::FILE *compiler = popen((command + name + " " + file).c_str(), "r");
    std::vector<uint32_t> words(1 << 16);
    words.resize(std::fread(words.data(), 4, words.size(), compiler));
    REQUIRE(pclose(compiler) == 0);

    VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(),
                                  words.data()};
    VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants};
    VkPipelineLayoutCreateInfo ranges{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &range};
    VK(vkCreatePipelineLayout(device, &ranges, nullptr, &layout));
    VkComputePipelineCreateInfo request{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = layout};
    request.stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                     .pName = "main"};
    VK(vkCreateShaderModule(device, &code, nullptr, &request.stage.module));
    VK(vkCreateComputePipelines(device, nullptr, 1, &request, nullptr, &pipeline));
  }

  // lavapipe has one type of memory, which the host can map.
  void pass_buffer(const void *contents, size_t size) override {
    VkBufferCreateInfo shape{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, size,
                             VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                    VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size};
    VkBufferDeviceAddressInfo made{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
    VkDeviceMemory memory;
    VK(vkCreateBuffer(device, &shape, nullptr, &made.buffer));
    VK(vkAllocateMemory(device, &request, nullptr, &memory));
    VK(vkBindBufferMemory(device, made.buffer, memory, 0));
    VK(vkMapMemory(device, memory, 0, size, 0, &mapped.emplace_back()));
    std::memcpy(mapped.back(), contents, size);
    VkDeviceAddress address = vkGetBufferDeviceAddress(device, &made);
    pass_value(&address, sizeof address);
  }

  void pass_value(const void *value, size_t size) override {
    std::memcpy(constants + used, value, size);
    used += size;
  }

  void run(Shape shape) override {
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, constants);
    vkCmdDispatch(commands, shape.grid.x, shape.grid.y, 1);
    VK(vkEndCommandBuffer(commands));
    VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    VK(vkQueueSubmit(queue, 1, &work, nullptr));
    VK(vkQueueWaitIdle(queue));
  }

  void read_first_buffer(void *contents, size_t size) override { std::memcpy(contents, mapped[0], size); }

private:
  void open() {
    VkApplicationInfo version{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo start{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &version};
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t count = 1;
    VK(vkCreateInstance(&start, nullptr, &instance));
    VK(vkEnumeratePhysicalDevices(instance, &count, &physical));

    float priority = 1;
    VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkPhysicalDeviceVulkan12Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                              .bufferDeviceAddress = true};
    VkDeviceCreateInfo request{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queues};
    VK(vkCreateDevice(physical, &request, nullptr, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);

    VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                 VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
    VK(vkCreateCommandPool(device, &pool, nullptr, &one.commandPool));
    VK(vkAllocateCommandBuffers(device, &one, &commands));
  }

  VkDevice device;
  VkQueue queue;
  VkCommandBuffer commands;
  VkPipelineLayout layout;
  VkPipeline pipeline;
  std::vector<void *> mapped;
  char constants[128] = {};
  size_t used = 0;
};
