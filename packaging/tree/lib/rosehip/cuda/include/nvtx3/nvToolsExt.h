/* NVTX's marks and ranges, on roctx's. The timeline shows their text, and no colour, payload, category or domain. */
#pragma once

#include <roctracer/roctx.h>
#include <stddef.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN = 0, NVTX_COLOR_ARGB = 1 } nvtxColorType_t;
typedef enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN = 0, NVTX_MESSAGE_TYPE_ASCII = 1 } nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN = 0,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64 = 1,
  NVTX_PAYLOAD_TYPE_INT64 = 2,
  NVTX_PAYLOAD_TYPE_DOUBLE = 3,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32 = 4,
  NVTX_PAYLOAD_TYPE_INT32 = 5,
  NVTX_PAYLOAD_TYPE_FLOAT = 6,
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char *ascii;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version;
  uint16_t size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType;
  int32_t reserved0;
  union payload_t {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

static inline const char *__rosehip_nvtx_text(const nvtxEventAttributes_t *event) {
  return event->messageType == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : "";
}

#define __ROSEHIP_MARKER(Result, name, roctx)                                                                          \
  static inline Result nvtx##name##A(const char *text) { return roctx(text); }                                         \
  static inline Result nvtx##name##Ex(const nvtxEventAttributes_t *event) {                                            \
    return roctx(__rosehip_nvtx_text(event));                                                                          \
  }                                                                                                                    \
  static inline Result nvtxDomain##name##Ex(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {           \
    return (void)domain, nvtx##name##Ex(event);                                                                        \
  }
__ROSEHIP_MARKER(void, Mark, roctxMarkA)
__ROSEHIP_MARKER(int, RangePush, roctxRangePushA)
__ROSEHIP_MARKER(nvtxRangeId_t, RangeStart, roctxRangeStartA)
#undef __ROSEHIP_MARKER

static inline int nvtxRangePop(void) { return roctxRangePop(); }
static inline void nvtxRangeEnd(nvtxRangeId_t range) { roctxRangeStop(range); }
static inline int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return (void)domain, roctxRangePop(); }
static inline void nvtxDomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t range) {
  (void)domain, roctxRangeStop(range);
}

static inline nvtxDomainHandle_t nvtxDomainCreateA(const char *name) { return (void)name, (nvtxDomainHandle_t)NULL; }
static inline void nvtxDomainDestroy(nvtxDomainHandle_t domain) { (void)domain; }
static inline void nvtxInitialize(const void *reserved) { (void)reserved; }
static inline void nvtxNameCategoryA(uint32_t category, const char *name) { (void)category, (void)name; }
static inline void nvtxNameOsThreadA(uint32_t thread, const char *name) { (void)thread, (void)name; }

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
