/* LLVM's occupancy, against llc itself, on seeded kernels for every amdgcn processor and mode.
 * Inline assembly forces the registers, and a volatile store the LDS.
 *
 * REQUIRES: llvm
 * RUN: gputd targets --with family=amdgcn | cut -d' ' -f1 | xargs -I@ sh -c \
 * RUN:   'analysis-llc_occupancy write @ | llc -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=@ | \
 * RUN:    analysis-llc_occupancy check @' | FileCheck %s
 * CHECK-COUNT-53: 60 kernels agree
 */
#include "target/subtarget.h"
#include "unit.h"

#include <gputd/occupancy.h>

enum { KERNELS = 60 };

typedef struct Kernel {
  gputd_subtarget st;
  char features[48];
  unsigned vgprs, agprs, sgprs, lds_bytes, min_size, max_size;
} Kernel;

static void choose_modes(Kernel *kernel, const char *processor, uint64_t *seed) {
  CHECK_EQUAL(gt_subtarget_init(&kernel->st, processor, NULL, NULL), GPUTD_OK);
  *seed += (uint64_t)kernel->st.elf_mach * KERNELS;
  if (kernel->st.min_wave_size == kernel->st.max_wave_size)
    return;
  unsigned wave_size = 32 * random_between(seed, 1, 2);
  snprintf(kernel->features, sizeof kernel->features, "+wavefrontsize%u,%ccumode", wave_size,
           random_between(seed, 0, 1) ? '+' : '-');
  CHECK_EQUAL(gputd_subtarget_change_features(&kernel->st, kernel->features, NULL), GPUTD_OK);
}

/* Small amounts come more often, or one resource would hide the others. */
static unsigned amount_up_to(uint64_t *seed, unsigned most) {
  return random_between(seed, 1, most >> random_between(seed, 0, 3));
}

static Kernel make_kernel(const char *processor, unsigned number) {
  uint64_t seed = number;
  Kernel kernel = {0};
  choose_modes(&kernel, processor, &seed);
  const gputd_subtarget *st = &kernel.st;
  kernel.max_size = amount_up_to(&seed, st->max_workgroup_size);
  kernel.min_size = number % 4 ? kernel.max_size : random_between(&seed, 1, kernel.max_size);
  kernel.vgprs = amount_up_to(&seed, 256);
  kernel.agprs = st->agprs && number % 2 ? amount_up_to(&seed, 256) : 0;
  kernel.sgprs = random_between(&seed, 1, st->addressable_sgprs - 6);
  kernel.lds_bytes = number % 3 ? amount_up_to(&seed, st->max_lds_per_workgroup) : 0;
  return kernel;
}

static void write_kernel(const char *processor, unsigned number) {
  Kernel kernel = make_kernel(processor, number);
  if (kernel.lds_bytes)
    printf("@lds%u = addrspace(3) global [%u x i8] poison\n", number, kernel.lds_bytes);
  printf("define amdgpu_kernel void @k%u() #0 \"target-cpu\"=\"%s\" \"target-features\"=\"%s\" "
         "\"amdgpu-flat-work-group-size\"=\"%u,%u\" {\n",
         number, kernel.st.name, kernel.features, kernel.min_size, kernel.max_size);
  printf("  call void asm sideeffect \"\", \"~{v%u},~{s%u}\"()\n", kernel.vgprs - 1,
         kernel.sgprs - 1);
  if (kernel.agprs)
    printf("  call void asm sideeffect \"\", \"~{a%u}\"()\n", kernel.agprs - 1);
  if (kernel.lds_bytes)
    printf("  store volatile i8 0, ptr addrspace(3) @lds%u\n", number);
  puts("  ret void\n}");
}

/* The number in the next comment of that name. */
static unsigned read_comment(const char *name) {
  char line[512];
  while (fgets(line, sizeof line, stdin)) {
    if (strncmp(line, name, strlen(name)) == 0)
      return (unsigned)strtoul(line + strlen(name), NULL, 10);
  }
  check_failed(__FILE__, __LINE__, "llc's output ends before '%s'", name);
}

static void check_kernel(const char *processor, unsigned number) {
  Kernel kernel = make_kernel(processor, number);
  gputd_launch launch = gputd_launch_make(kernel.max_size, 0);
  gputd_launch_set(&launch, GPUTD_SGPRS, read_comment("; TotalNumSgprs:"));
  gputd_launch_set(&launch, GPUTD_REGS, read_comment("; NumVgprs:"));
  if (kernel.st.agprs)
    gputd_launch_set(&launch, GPUTD_AGPRS, read_comment("; NumAgprs:"));
  unsigned vgprs =
      kernel.st.agprs ? read_comment("; TotalNumVgprs:") : gputd_launch_get(&launch, GPUTD_REGS);
  gputd_launch_set(&launch, GPUTD_LDS, read_comment("; LDSByteSize:"));
  CHECK(gputd_launch_get(&launch, GPUTD_REGS) >= kernel.vgprs);
  CHECK_EQUAL(gputd_launch_get(&launch, GPUTD_LDS), kernel.lds_bytes);

  unsigned ours = gputd_llvm_occupancy(&kernel.st, &launch);
  if (kernel.min_size != kernel.max_size)
    ours = gt_llvm_occupancy(&kernel.st, vgprs, gputd_launch_get(&launch, GPUTD_SGPRS),
                             kernel.lds_bytes, kernel.min_size, kernel.max_size);
  unsigned theirs = read_comment("; Occupancy:");
  CHECK_THAT(ours == theirs, "k%u on %s %s: gputd says %u, and llc %u", number, kernel.st.name,
             kernel.features, ours, theirs);
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 3);
  bool writes = strcmp(argv[1], "write") == 0;
  if (writes)
    puts("attributes #0 = { nounwind \"amdgpu-no-implicitarg-ptr\" }");
  for (unsigned number = 0; number < KERNELS; number++)
    (writes ? write_kernel : check_kernel)(argv[2], number);
  if (!writes)
    printf("%s: %d kernels agree\n", argv[2], KERNELS);
  return 0;
}
