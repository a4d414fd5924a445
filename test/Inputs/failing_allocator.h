/* An allocator that refuses one request, and knows what has not come back. */
#ifndef GPUTD_TEST_FAILING_ALLOCATOR_H
#define GPUTD_TEST_FAILING_ALLOCATOR_H

#include "unit.h"

#include <gputd/allocator.h>
#include <gputd/status.h>

typedef struct Ledger {
  unsigned requests, refused_request;
  size_t bytes_out;
} Ledger;

static inline void *lend(void *context, size_t size) {
  Ledger *ledger = context;
  if (++ledger->requests == ledger->refused_request)
    return NULL;
  ledger->bytes_out += size;
  return malloc(size);
}

static inline void take_back(void *context, void *memory, size_t size) {
  CHECK(memory);
  ((Ledger *)context)->bytes_out -= size;
  free(memory);
}

/* Refuses each of the job's requests in turn, and returns how many there are. */
static inline unsigned fail_each_request(gputd_status (*job)(const gputd_allocator *allocator)) {
  for (unsigned refused = 1;; refused++) {
    Ledger ledger = {.refused_request = refused};
    gputd_status status = job(&(gputd_allocator){lend, take_back, &ledger});
    CHECK_EQUAL(ledger.bytes_out, 0);
    CHECK_EQUAL(status, ledger.requests < refused ? GPUTD_OK : GPUTD_ERROR_OUT_OF_MEMORY);
    if (status == GPUTD_OK)
      return ledger.requests;
  }
}

#endif
