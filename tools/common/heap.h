/* Tunes the C library's heap for one compilation. */
#ifndef GPUTD_TOOLS_GPUTD_LLC_HEAP_H
#define GPUTD_TOOLS_GPUTD_LLC_HEAP_H

#include <stddef.h>

/* Asks for huge pages for all but the start of the heap that so large an input may need. Page
 * faults and TLB misses are otherwise a third of the time that a huge kernel takes. */
void prepare_heap(size_t input_bytes);

#endif
