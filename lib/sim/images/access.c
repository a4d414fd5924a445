#include "sim/images/access.h"

#include "sim/races/races.h"

#include <assert.h>

/* False, with nothing copied, outside the image. */
static bool copy_texel(TexelAccess access, const int64_t position[3], uint8_t *bytes, bool writes) {
  const WaveState *wave = access.wave;
  Memory *memory = &wave->group->launch->memory;
  unsigned size = texel_bytes(access.image);
  assert(size <= MAX_TEXEL_BYTES && "no descriptor with a wider format is accepted");
  uint64_t address;
  if (!gt_texel_address(access.image, position, &address))
    return false;
  unsigned traits = (writes ? WRITES : READS) | access.scope_traits;
  gt_check_texel_races(wave, access.lane, access.site, traits, address, writes ? bytes : NULL,
                       size);
  if (!gt_memory_copy(memory, address, bytes, size, writes)) {
    gt_report_refusal(wave, (int)access.lane, address, size, writes);
    return false;
  }
  record_lane(wave, PATH_TEXTURE, access.lane, address, size, writes ? ACCESS_WRITE : ACCESS_READ);
  return true;
}

Texel gt_load_texel(TexelAccess access, const int64_t position[3], Texel outside) {
  uint8_t bytes[MAX_TEXEL_BYTES];
  return copy_texel(access, position, bytes, false) ? gt_texel_unpack(access.image, bytes)
                                                    : outside;
}

void gt_store_texel(TexelAccess access, const int64_t position[3], Texel colour) {
  uint8_t bytes[MAX_TEXEL_BYTES];
  gt_texel_pack(access.image, gt_texel_from_colour(access.image, colour), bytes);
  copy_texel(access, position, bytes, true);
}
