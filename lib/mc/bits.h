/* An instruction format as bit fields. Encoders and decoders walk the same layout, between the
 * words and an array with a value for each of the family's fields. Field 0 ends a layout. */
#ifndef GPUTD_MC_BITS_H
#define GPUTD_MC_BITS_H

#include "support/util.h"

/* The field's bits from `shift` up lie at `position`, which counts on through the dwords. */
typedef struct BitField {
  uint8_t field, position, bits, shift;
} BitField;

enum { MAX_LAYOUT_FIELDS = 20, MAX_LAYOUT_DWORDS = 4 };
typedef struct Layout {
  uint8_t dwords;
  uint32_t fixed[MAX_LAYOUT_DWORDS]; /* Every bit that no field covers. */
  BitField fields[MAX_LAYOUT_FIELDS];
} Layout;

/* The width of the largest value that a field holds; 0 if the layout lacks it. */
unsigned gt_layout_bits(const Layout *layout, unsigned field);
/* Moves the bits that the layout has room for out of `values`. */
void gt_layout_pack(const Layout *layout, uint32_t *values, uint32_t *words);
void gt_layout_unpack(const Layout *layout, const uint32_t *words, uint32_t *values);

#endif
