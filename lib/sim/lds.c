/* A workgroup's LDS, and the races between its waves.
 *
 * Two waves race if they touch one byte with no barrier between, and the order could matter. So a
 * write that changes nothing is no race. Nor is an atomic against another, or against a read,
 * because an atomic load is an ordinary load in machine code. */
#include "sim/dispatch.h"

#include <inttypes.h>

enum { SEVERAL_WAVES = 0xff };

/* Accesses are dated by the last barrier that their wave had reached. */
struct LdsHistory {
  uint32_t read_at, written_at, updated_at;
  uint8_t reader, writer, updater;
};

LdsHistory *gt_lds_create_history(Arena *arena, uint64_t bytes) {
  return NEW_ARRAY(arena, LdsHistory, bytes);
}

static bool is_unordered(const WaveState *wave, uint32_t date, unsigned other) {
  return date >= wave->passed && other != wave->index;
}

static void record(const WaveState *wave, uint32_t *date, uint8_t *who) {
  *who = is_unordered(wave, *date, *who) ? SEVERAL_WAVES : (uint8_t)wave->index;
  *date = wave->arrived;
}

static _Noreturn void report_race(const WaveState *wave, unsigned lane, uint32_t address,
                                  const char *does, unsigned other, const char *did) {
  if (other == SEVERAL_WAVES)
    gt_fault(wave, (int)lane, "%s LDS byte %u, which other waves %s with no barrier since: a race",
             does, address, did);
  gt_fault(wave, (int)lane, "%s LDS byte %u, which wave %u %s with no barrier since: a race", does,
           address, other, did);
}

static void note_read(const WaveState *wave, unsigned lane, uint32_t address, bool is_atomic) {
  LdsHistory *past = &wave->group->lds_history[address];
  /* Several writers agreed on the value, and this wave may be one of them. */
  if (is_unordered(wave, past->written_at, past->writer) && past->writer != SEVERAL_WAVES)
    report_race(wave, lane, address, is_atomic ? "updates" : "reads", past->writer, "wrote");
  if (is_atomic)
    record(wave, &past->updated_at, &past->updater);
  else
    record(wave, &past->read_at, &past->reader);
}

static void note_write(const WaveState *wave, unsigned lane, uint32_t address, uint8_t value) {
  LdsHistory *past = &wave->group->lds_history[address];
  bool follows_write = is_unordered(wave, past->written_at, past->writer);
  if (value != wave->group->lds[address]) {
    if (follows_write)
      report_race(wave, lane, address, "writes", past->writer, "wrote");
    if (is_unordered(wave, past->updated_at, past->updater))
      report_race(wave, lane, address, "writes", past->updater, "updated");
    if (is_unordered(wave, past->read_at, past->reader))
      report_race(wave, lane, address, "writes", past->reader, "read");
  } else if (!follows_write) {
    return;
  }
  record(wave, &past->written_at, &past->writer);
}

void gt_lds_copy(WaveState *wave, unsigned lane, uint32_t address, void *data, unsigned bytes,
                 AccessKind kind) {
  Workgroup *group = wave->group;
  uint64_t size = group->executor->lds_bytes;
  if ((uint64_t)address + bytes > size)
    gt_fault(wave, (int)lane,
             "%s %u byte%s at offset %d of LDS, which has %" PRIu64 " bytes: out of bounds",
             kind == ACCESS_READ ? "reads" : "writes", bytes, bytes == 1 ? "" : "s",
             (int32_t)address, size);
  for (unsigned i = 0; group->lds_history && i < bytes; i++) {
    if (!is_write(kind))
      note_read(wave, lane, address + i, kind == ACCESS_ATOMIC_READ);
    else if (kind == ACCESS_WRITE)
      note_write(wave, lane, address + i, ((const uint8_t *)data)[i]);
  }
  record_lane(wave, PATH_LDS, lane, address, bytes, kind);
  copy_either_way(group->lds + address, data, bytes, is_write(kind));
}
