/* HIP's types for graphs. */
#ifndef GPUTD_RUNTIME_HIP_ABI_GRAPHS_H
#define GPUTD_RUNTIME_HIP_ABI_GRAPHS_H

#include "runtime/hip/abi/types.h"

typedef void *hipGraph_t, *hipGraphNode_t, *hipGraphExec_t;
typedef struct hipGraphEdgeData hipGraphEdgeData;

/* HIP 5.2 counts these from 1. */
typedef enum {
  hipGraphNodeTypeKernel,
  hipGraphNodeTypeMemcpy,
  hipGraphNodeTypeMemset,
  hipGraphNodeTypeHost,
  hipGraphNodeTypeGraph,
  hipGraphNodeTypeEmpty,
  hipGraphNodeTypeWaitEvent,
  hipGraphNodeTypeEventRecord,
  hipGraphNodeTypeMemAlloc = 10,
  hipGraphNodeTypeMemFree
} hipGraphNodeType;

typedef struct hipKernelNodeParams {
  dim3 blockDim;
  void **extra, *func;
  dim3 gridDim;
  void **kernelParams;
  unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef struct hipHostNodeParams {
  hipHostFn_t fn;
  void *userData;
} hipHostNodeParams;

typedef struct hipMemAllocNodeParams {
  hipMemPoolProps poolProps;
  const hipMemAccessDesc *accessDescs;
  size_t accessDescCount, bytesize;
  void *dptr;
} hipMemAllocNodeParams;

typedef enum {
  hipGraphExecUpdateSuccess,
  hipGraphExecUpdateErrorTopologyChanged = 2,
  hipGraphExecUpdateErrorNodeTypeChanged,
  hipGraphExecUpdateErrorParametersChanged = 5
} hipGraphExecUpdateResult;

typedef enum {
  hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
  hipGraphInstantiateFlagUseNodePriority = 8
} hipGraphInstantiateFlags;

typedef enum {
  hipStreamCaptureModeGlobal,
  hipStreamCaptureModeThreadLocal,
  hipStreamCaptureModeRelaxed
} hipStreamCaptureMode;

typedef enum {
  hipStreamCaptureStatusNone,
  hipStreamCaptureStatusActive,
  hipStreamCaptureStatusInvalidated
} hipStreamCaptureStatus;

typedef enum {
  hipStreamAddCaptureDependencies,
  hipStreamSetCaptureDependencies
} hipStreamUpdateCaptureDependenciesFlags;

#endif
