/* A workgroup's LDS, and the races between its waves.
 *
 * Two waves race if they touch one byte with no barrier between, and the order could matter. So a
 * write that changes nothing is no race. Nor is an atomic against another, or against a read,
 * because an atomic load is an ordinary load in machine code.
 *
 * A workgroup is followed by the dword until it first touches part of one, and then by the byte. */
#include "sim/dispatch.h"

#include <inttypes.h>

enum { SEVERAL_WAVES = 0xff };

/* Accesses are dated by the last barrier that their wave had reached. */
typedef struct Past {
  uint32_t read_at, written_at, updated_at;
  uint8_t reader, writer, updater;
} Past;

struct LdsHistory {
  Past *dwords, *bytes;
};

LdsHistory *gt_lds_create_history(Arena *arena, uint64_t bytes) {
  LdsHistory *history = NEW(arena, LdsHistory);
  history->dwords = NEW_ARRAY(arena, Past, divide_up(bytes, 4));
  return history;
}

static void follow_by_byte(Workgroup *group) {
  LdsHistory *history = group->lds_history;
  uint64_t size = group->executor->lds_bytes;
  if (!history->bytes)
    history->bytes = NEW_UNINITIALIZED(&group->launch->run_arena, Past, size);
  for (uint64_t i = 0; i < size; i++)
    history->bytes[i] = history->dwords[i / 4];
  group->follows_lds_bytes = true;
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

static inline void note_read(const WaveState *wave, unsigned lane, uint32_t address, Past *past,
                             bool is_atomic) {
  /* Several writers agreed on the value, and this wave may be one of them. */
  if (is_unordered(wave, past->written_at, past->writer) && past->writer != SEVERAL_WAVES)
    report_race(wave, lane, address, is_atomic ? "updates" : "reads", past->writer, "wrote");
  if (is_atomic)
    record(wave, &past->updated_at, &past->updater);
  else
    record(wave, &past->read_at, &past->reader);
}

static inline void note_write(const WaveState *wave, unsigned lane, uint32_t address, Past *past,
                              bool changes) {
  bool follows_write = is_unordered(wave, past->written_at, past->writer);
  if (changes) {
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

static inline void note_access(const WaveState *wave, unsigned lane, uint32_t address,
                               const uint8_t *data, unsigned bytes, AccessKind kind,
                               unsigned step) {
  const Workgroup *group = wave->group;
  Past *past =
      (step == 1 ? group->lds_history->bytes : group->lds_history->dwords) + address / step;
  for (unsigned i = 0; i < bytes; i += step, past++) {
    if (!is_write(kind))
      note_read(wave, lane, address + i, past, kind == ACCESS_ATOMIC_READ);
    else if (kind == ACCESS_WRITE)
      note_write(wave, lane, address + i, past,
                 memcmp(data + i, group->lds + address + i, step) != 0);
  }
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
  if (group->lds_history && !group->follows_lds_bytes && (address | bytes) % 4)
    follow_by_byte(group);
  if (group->follows_lds_bytes)
    note_access(wave, lane, address, data, bytes, kind, 1);
  else if (group->lds_history)
    note_access(wave, lane, address, data, bytes, kind, 4);
  record_lane(wave, PATH_LDS, lane, address, bytes, kind);
  copy_either_way(group->lds + address, data, bytes, is_write(kind));
}

void gt_lds_note_reads(const WaveState *wave, uint64_t lanes, const uint64_t *addresses,
                       unsigned offset, unsigned bytes) {
  const Workgroup *group = wave->group;
  bool by_byte = group->follows_lds_bytes;
  uint64_t last = UINT64_MAX;
  FOR_EACH_LANE (lane, group->lds_history ? lanes : 0) {
    if (addresses[lane] == last)
      continue;
    last = addresses[lane];
    if (by_byte)
      note_access(wave, lane, (uint32_t)last + offset, NULL, bytes, ACCESS_READ, 1);
    else
      note_access(wave, lane, (uint32_t)last + offset, NULL, bytes, ACCESS_READ, 4);
  }
}
