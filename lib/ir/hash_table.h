/* An open-addressed hash table of numbers other than 0. Its user keeps the keys, and compares them:
 *
 *   HashSlot *slot = hash_first(table, arena, hash);
 *   while (slot->item && !has_the_key(slot->item))
 *     slot = hash_next(table, slot);
 */
#ifndef GPUTD_IR_HASH_TABLE_H
#define GPUTD_IR_HASH_TABLE_H

#include "support/arena.h"

/* The stored hash spares a probe the cache misses of reading another item's key. */
typedef struct HashSlot {
  uint32_t item, hash;
} HashSlot;

/* All zeros is empty. */
typedef struct HashTable {
  HashSlot *slots;
  uint32_t mask, count;
} HashTable;

void gt_hash_reserve(HashTable *table, Arena *arena, uint32_t num_items);

static inline uint32_t hash_of_bits(uint64_t bits) {
  return (uint32_t)((bits ^ bits >> 32) * UINT64_C(0xff51afd7ed558ccd) >> 32);
}

static inline uint32_t hash_of_string(const char *text) {
  uint32_t hash = 0;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * 16777619;
  return hash;
}

/* The first slot from `index` on that is empty or has this hash. */
static inline HashSlot *hash_probe(const HashTable *table, uint32_t index, uint32_t hash) {
  for (;; index++) {
    HashSlot *slot = &table->slots[index & table->mask];
    if (!slot->item || slot->hash == hash)
      return slot;
  }
}

/* Also makes room for one more item, which may move the slots. */
static inline HashSlot *hash_first(HashTable *table, Arena *arena, uint32_t hash) {
  if (2 * table->count >= table->mask)
    gt_hash_reserve(table, arena, 2 * table->count);
  return hash_probe(table, hash, hash);
}

static inline HashSlot *hash_next(const HashTable *table, const HashSlot *slot) {
  return hash_probe(table, (uint32_t)(slot - table->slots) + 1, slot->hash);
}

/* Fills the slot that a search ended at, or replaces its item. */
static inline void hash_store(HashTable *table, HashSlot *slot, uint32_t hash, uint32_t item) {
  table->count += !slot->item;
  *slot = (HashSlot){item, hash};
}

#endif
