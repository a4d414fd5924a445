/* Hostcalls. A wave takes a packet from one stack, fills a slot for each lane, puts it on another
 * stack, and interrupts the host. Sources: hostcall_impl.cl, services.cl and hsaqs.cl in ROCm's
 * device libraries; devhostcall.cpp and devhcmessages.cpp in its runtime. */
#include "sim/services/format.h"
#include "sim/services/services.h"

#include <inttypes.h>

/* The answer comes at once, so no workgroup is set aside while it holds a packet. These are more
 * than one workgroup has waves. */
enum { NUM_PACKETS = 64, SLOT_WORDS = 8, IS_READY = 1 };
enum { SERVICE_FUNCTION_CALL = 1, SERVICE_PRINTF, SERVICE_MEMORY, SERVICE_SANITIZER };

typedef struct PacketHeader {
  uint64_t next, lanes;
  uint32_t service, control;
} PacketHeader;

/* amd_signal_t. A wave interrupts the host only if there is a mailbox. */
typedef struct Signal {
  uint64_t kind, value, mailbox_address;
  uint32_t event;
  uint32_t unused[9];
} Signal;

/* A stack holds a packet's index, under a count of its uses. 0 ends it. */
typedef struct HostcallBuffer {
  uint64_t headers_address, slots_address, signal_address;
  uint64_t free_stack, ready_stack, index_mask;
  /* The device finds the rest only through the addresses. */
  uint64_t mailbox;
  Signal signal;
  PacketHeader headers[NUM_PACKETS];
  uint64_t slots[NUM_PACKETS][MAX_LANES][SLOT_WORDS];
} HostcallBuffer;

size_t gt_hostcall_buffer_bytes(void) {
  return sizeof(HostcallBuffer);
}

void gt_reset_hostcall_buffer(const Region *region) {
  HostcallBuffer *buffer = (void *)region->data;
  buffer->headers_address = region->address + offsetof(HostcallBuffer, headers);
  buffer->slots_address = region->address + offsetof(HostcallBuffer, slots);
  buffer->signal_address = region->address + offsetof(HostcallBuffer, signal);
  buffer->signal = (Signal){.mailbox_address = region->address + offsetof(HostcallBuffer, mailbox)};
  buffer->index_mask = NUM_PACKETS - 1;
  buffer->free_stack = buffer->ready_stack = 0;
  for (unsigned i = 0; i < NUM_PACKETS; i++) {
    buffer->headers[i] = (PacketHeader){.next = buffer->free_stack};
    buffer->free_stack = NUM_PACKETS + i;
  }
}

/* ---- printf ---- */

/* The first word of a slot. */
enum { BEGINS = 1, ENDS = 2, LENGTH_SHIFT = 5, LENGTH_MASK = 7, ID_SHIFT = 8 };
/* The first word of a message. */
enum { TO_STANDARD_ERROR = 1 };

static uint64_t open_message(gputd_sim_launch *launch) {
  Services *services = launch->services;
  if (!services->closed_messages.count) {
    LIST_PUSH(&launch->run_arena, services->closed_messages, services->messages.count);
    LIST_PUSH(&launch->run_arena, services->messages, (Message){0});
  }
  uint32_t id = services->closed_messages.items[--services->closed_messages.count];
  services->messages.items[id].is_open = true;
  services->messages.items[id].words.length = 0;
  return id;
}

/* HIP's assert prints this and then traps. */
static void note_assertion(gputd_sim_launch *launch, const char *format, const Text *output) {
  Services *services = launch->services;
  if (!services->failed_assertion && strstr(format, "Device-side assertion"))
    services->failed_assertion =
        gt_arena_string(&launch->run_arena, output->data, strcspn(output->data, "\n"));
}

/* Returns what printf does. */
static int64_t print_message(gputd_sim_launch *launch, const Text *words) {
  PrintfArguments arguments = {.next = words->data, .left = words->length};
  uint64_t control;
  if (!gt_take_printf_word(&arguments, &control) || control > TO_STANDARD_ERROR)
    return -1;
  Text *output = gt_start_output(launch);
  const char *format = gt_take_printf_string(&arguments);
  if (!format)
    return -1;
  gt_format_printf(output, format, &arguments);
  if (control == TO_STANDARD_ERROR)
    note_assertion(launch, format, output);
  gt_deliver_output(launch, control == TO_STANDARD_ERROR);
  return output->length;
}

static void serve_printf(const WaveState *wave, unsigned lane, uint64_t *slot) {
  gputd_sim_launch *launch = wave->group->launch;
  Services *services = launch->services;
  uint64_t id = slot[0] & BEGINS ? open_message(launch) : slot[0] >> ID_SHIFT;
  if (id >= services->messages.count || !services->messages.items[id].is_open)
    gt_fault(wave, (int)lane, "adds to a message for the host that it has not begun");
  Message *message = &services->messages.items[id];
  message->words.arena = &launch->run_arena;
  gt_text_bytes(&message->words, slot + 1, (slot[0] >> LENGTH_SHIFT & LENGTH_MASK) * sizeof *slot);
  if (!(slot[0] & ENDS)) {
    slot[0] = id << ID_SHIFT | (slot[0] & low_mask(ID_SHIFT) & ~(uint64_t)BEGINS);
    return;
  }
  slot[0] = (uint64_t)print_message(launch, &message->words);
  message->is_open = false;
  LIST_PUSH(&launch->run_arena, services->closed_messages, (uint32_t)id);
}

/* ---- Packets ---- */

/* The answer replaces the request. */
static void serve_lane(const WaveState *wave, unsigned lane, uint32_t service, uint64_t *slot) {
  switch (service) {
  case SERVICE_PRINTF:
    serve_printf(wave, lane, slot);
    return;
  case SERVICE_MEMORY:
    slot[0] = gt_serve_heap(wave, lane, slot[0], slot[1]);
    return;
  case SERVICE_FUNCTION_CALL:
    gt_unsupported(wave, "calls a function of the host's");
  case SERVICE_SANITIZER:
    gt_fault(wave, (int)lane, "has AddressSanitizer report an access at 0x%" PRIx64, slot[0]);
  default:
    gt_unsupported(wave, "asks the host for service %" PRIu32, service);
  }
}

void gt_serve_hostcalls(const WaveState *wave) {
  gt_leave_team(wave->group, FOR_THIS_RUN);
  gt_await_turn(wave);
  const gputd_sim_device *device = wave->group->launch->services->device;
  HostcallBuffer *buffer = (void *)device->host_parts[HOST_HOSTCALLS]->data;
  while (buffer->ready_stack) {
    size_t index = buffer->ready_stack % NUM_PACKETS;
    PacketHeader *header = &buffer->headers[index];
    if (!(header->control & IS_READY))
      gt_fault(wave, NO_LANE, "gives the host a packet that is not ready");
    buffer->ready_stack = header->next;
    FOR_EACH_LANE (lane, header->lanes) {
      serve_lane(wave, (unsigned)lane, header->service, buffer->slots[index][lane]);
    }
    header->control &= ~(uint32_t)IS_READY;
  }
}
