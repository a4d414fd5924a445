/* A module's data, at fixed addresses, and the listing that holds it with the kernels. */
#include "backend/simt/machine.h"
#include "object/simt/listing.h"

/* Globals follow each other in the order they were added. */
static uint32_t address_of(Module *module, uint32_t global) {
  const Global *placed = &module->globals.items[global];
  if (placed->offset + placed->data.size > MAX_DATA_BYTES)
    gt_fail(&module->trap, GPUTD_ERROR_LIMIT, "'%.200s' brings the module's data over %d MiB",
            placed->data.name, MAX_DATA_BYTES >> 20);
  return DATA_ADDRESS + (uint32_t)placed->offset;
}

uint32_t gt_global_address(const Function *fn, uint32_t global) {
  return address_of(fn->module, global);
}

static ListedData list_global(Module *module, uint32_t index) {
  const McGlobal *global = &module->globals.items[index].data;
  ListedData data = {global->name, NULL, address_of(module, index), (uint32_t)global->size,
                     global->writable};
  if (!global->bytes && !global->num_pointers)
    return data;
  data.bytes = NEW_ARRAY(&module->scratch, uint8_t, data.size);
  if (global->bytes)
    memcpy(data.bytes, global->bytes, data.size);
  FOR_EACH_IN (const McPointer, pointer, global->pointers, global->num_pointers) {
    uint64_t address = address_of(module, pointer->global) + (uint64_t)pointer->addend;
    memcpy(data.bytes + pointer->offset, &address, sizeof address);
  }
  return data;
}

void gt_write_listing(Text *out, Module *module, gputd_format format) {
  (void)format;
  Listing listing = {.isa = module->target_data};
  for (uint32_t i = 0; i < module->globals.count; i++)
    if (!global_at(module, i)->data.is_omitted)
      LIST_PUSH(&module->scratch, listing.data, list_global(module, i));
  for (uint32_t i = 0; i < module->kernels.count; i++)
    LIST_PUSH(&module->scratch, listing.kernels, module->kernels.items[i]->code);
  gt_print_listing(out, &listing);
}
