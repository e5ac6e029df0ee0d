/* Fills memory and waits for that through Level Zero, making the mistake that its argument names, if any. */
#include <level_zero/ze_api.h>
#include <stdlib.h>
#include <string.h>

#define ZE(call) ((call) == ZE_RESULT_SUCCESS ? (void)0 : exit(1))
#define MAKES(mistake) (argc == 2 && !strcmp(argv[1], mistake))

int main(int argc, char **argv) {
  uint32_t one = 1;
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  ze_context_handle_t context;
  ze_command_list_handle_t list;
  ze_event_pool_handle_t pool;
  ze_event_handle_t event;
  uint64_t *words;
  ze_context_desc_t aContext = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_command_queue_desc_t aList = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = 1};
  ze_event_pool_desc_t aPool = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1};
  ze_event_desc_t anEvent = {ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
  ze_host_mem_alloc_desc_t onHost = {ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  ZE(zeInit(0));
  ZE(zeDriverGet(&one, &driver));
  ZE(zeDeviceGet(driver, &one, &device));
  ZE(zeContextCreate(driver, &aContext, &context));
  ZE(zeCommandListCreateImmediate(context, device, &aList, &list));
  ZE(zeEventPoolCreate(context, &aPool, 1, &device, &pool));
  ZE(zeEventCreate(pool, &anEvent, &event));
  ZE(zeMemAllocHost(context, &onHost, 16, 8, (void **)&words));

  if (MAKES("wait"))
    ZE(zeCommandListAppendWaitOnEvents(list, 1, &event));
  ZE(zeCommandListAppendMemoryFill(list, words, &one, 1, MAKES("overrun") ? 17 : 8, NULL, 0, NULL));
  if (MAKES("early")) {
    ZE(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    ZE(zeCommandListAppendMemoryCopy(list, &one, words, 4, NULL, 0, NULL));
    ZE(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    ZE(zeCommandListAppendMemoryCopy(list, words, &one, 4, NULL, 0, NULL));
  }
  if (!MAKES("order"))
    ZE(zeCommandListAppendBarrier(list, NULL, 0, NULL));
  ZE(zeCommandListAppendWriteGlobalTimestamp(list, words + 1, event, 0, NULL));
  if (!MAKES("reset"))
    ZE(zeEventHostSynchronize(event, UINT64_MAX));
  ZE(zeEventHostReset(event));
  ZE(zeEventDestroy(event));
  if (MAKES("stale"))
    ZE(zeEventQueryStatus(event));
  return words[0] != 0x0101010101010101;
}
