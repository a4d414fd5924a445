/* What one memory instruction of one wave costs: global transactions, and LDS bank conflicts.
 * Both follow the subtarget's own generation. Nothing here allocates. */
#ifndef GPUTD_MEMORY_H
#define GPUTD_MEMORY_H

#include <gputd/target.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The address of a lane that takes no part. */
#define GPUTD_IDLE_LANE UINT64_MAX

/* Both analyses take one byte address for each of the first `lanes` lanes, and the bytes that each
 * lane reads or writes: 1, 2, 4, 8 or 16, or 12 where accesses may be misaligned. They refuse more
 * lanes than a wave can have, and an address that the hardware would fault on. */

typedef struct gputd_transactions {
  uint64_t opaque[480];
} gputd_transactions;

GPUTD_API gputd_status gputd_coalesce(const gputd_subtarget *st, const uint64_t *addresses,
                                      unsigned lanes, unsigned size, gputd_transactions *result,
                                      gputd_diagnostic *diagnostic);

GPUTD_API unsigned gputd_transaction_count(const gputd_transactions *result);
/* In the order of the first lane that each serves. Past the count, all three give 0. */
GPUTD_API uint64_t gputd_transaction_address(const gputd_transactions *result, unsigned index);
GPUTD_API unsigned gputd_transaction_bytes(const gputd_transactions *result, unsigned index);
/* A bit for each lane that it serves. */
GPUTD_API uint64_t gputd_transaction_lanes(const gputd_transactions *result, unsigned index);
/* The distinct bytes that the lanes asked for, over the bytes moved. 1 if all lanes are idle. */
GPUTD_API double gputd_coalescing_efficiency(const gputd_transactions *result);

/* The banks serve a wave in phases of several lanes. A conflict adds steps to a phase. */
typedef struct gputd_bank_steps {
  uint64_t opaque[160];
} gputd_bank_steps;

/* For a read, where reads and writes differ. */
GPUTD_API gputd_status gputd_find_bank_conflicts(const gputd_subtarget *st,
                                                 const uint64_t *addresses, unsigned lanes,
                                                 unsigned size, gputd_bank_steps *result,
                                                 gputd_diagnostic *diagnostic);

/* The steps of the worst phase: 1 means no conflict, and 0 that all lanes are idle. */
GPUTD_API unsigned gputd_bank_ways(const gputd_bank_steps *result);
/* The phases with a lane to serve, which is what the access would take with no conflict. */
GPUTD_API unsigned gputd_bank_phases(const gputd_bank_steps *result);
GPUTD_API unsigned gputd_bank_total_steps(const gputd_bank_steps *result);

/* Each draws the lanes against the segments or banks in ASCII, writes that as snprintf does, and
 * returns its whole length. */
GPUTD_API size_t gputd_draw_transactions(const gputd_transactions *result, char *buffer,
                                         size_t size);
GPUTD_API size_t gputd_draw_banks(const gputd_bank_steps *result, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
