/* SPIR-V's numbers, from Khronos's headers, and their names for messages. */
#ifndef GPUTD_FRONT_SPIRV_GRAMMAR_H
#define GPUTD_FRONT_SPIRV_GRAMMAR_H

#include <spirv/unified1/spirv.h>
#include <stdint.h>

/* What is newer than Debian 12's headers. Source: the SPIR-V Registry's extensions. */
/* clang-format off */
#define NEWER_OPCODES(X) \
  X(FmaKHR, 4427) \
  X(ExtInstWithForwardRefsKHR, 4433) \
  X(TypeCooperativeMatrixKHR, 4456) \
  X(CooperativeMatrixLoadKHR, 4457) \
  X(CooperativeMatrixStoreKHR, 4458) \
  X(CooperativeMatrixMulAddKHR, 4459) \
  X(CooperativeMatrixLengthKHR, 4460) \
  X(ConstantCompositeReplicateEXT, 4461) \
  X(SpecConstantCompositeReplicateEXT, 4462) \
  X(CompositeConstructReplicateEXT, 4463) \
  X(GroupNonUniformQuadAllKHR, 5110) \
  X(GroupNonUniformQuadAnyKHR, 5111)

#define NEWER_CAPABILITIES(X) \
  X(TensorsARM, 4174) \
  X(CooperativeMatrixLayoutsARM, 4201) \
  X(Float8EXT, 4212) \
  X(UntypedPointersKHR, 4473) \
  X(QuadControlKHR, 5087) \
  X(BFloat16TypeKHR, 5116) \
  X(CooperativeVectorNV, 5394) \
  X(AtomicFloat16VectorNV, 5404) \
  X(CooperativeMatrixReductionsNV, 5430) \
  X(CooperativeMatrixConversionsNV, 5431) \
  X(CooperativeMatrixPerElementOperationsNV, 5432) \
  X(CooperativeMatrixTensorAddressingNV, 5433) \
  X(CooperativeMatrixBlockLoadsNV, 5434) \
  X(TensorAddressingNV, 5439) \
  X(CooperativeMatrixKHR, 6022) \
  X(ReplicatedCompositesEXT, 6024) \
  X(FloatControls2, 6029) \
  X(FMAKHR, 6030)
/* clang-format on */

#define AS_OPCODE(name, number) NewOp##name = (number),
#define AS_CAPABILITY(name, number) NewCapability##name = (number),
enum { NEWER_OPCODES(AS_OPCODE) NEWER_CAPABILITIES(AS_CAPABILITY) };
#undef AS_OPCODE
#undef AS_CAPABILITY
enum { NewExecutionModeFPFastMathDefault = 6028, NewFPFastMathModeAllowContract = 0x10000 };

/* A name such as "OpIAdd", or else the number. */
typedef struct SpirvName {
  char text[80];
} SpirvName;

/* `kind` starts the enumerants' names in the headers, as "Op" and "Capability" do. */
SpirvName gt_sp_name(const char *kind, uint32_t number);

#endif
