/* Where a matrix instruction's elements are. The layouts are those of AMD's manuals and its matrix
 * instruction calculator, and for CDNA4 those of its emulator, rocjitsu. */
#ifndef GPUTD_SIM_AMDGCN_ALU_MATRIX_LAYOUT_H
#define GPUTD_SIM_AMDGCN_ALU_MATRIX_LAYOUT_H

#include "sim/amdgcn/wave.h"

enum { SOURCE_A, SOURCE_B, SOURCE_C };
enum { GROUP_LANES = 16 };

/* Slots count elements from the low bits of a lane's first register. */
typedef struct ElementPlace {
  unsigned lane, slot;
} ElementPlace;

typedef struct Multiply {
  Wave *wave;
  const McInst *inst;
  MatrixShape shape;
  bool is_mfma;
  bool is_dense; /* WMMA that holds each element once, where RDNA3 repeats its inputs. */
  bool flushes_inputs;
  unsigned copy; /* Of repeated inputs: the group of lanes that is being read. */
} Multiply;

/* `line` is a row of A or a column of B. Of a sparse A, this is where the element would be if none
 * were left out. */
ElementPlace gt_input_place(const Multiply *m, unsigned source, unsigned block, unsigned line,
                            unsigned k);
/* `index` counts along the rows, block after block. */
ElementPlace gt_sum_place(const Multiply *m, unsigned index);

#endif
