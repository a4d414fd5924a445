/* A program asks how large its GPU is, and a processor's name does not say. */
#include "runtime/session.h"
#include "target/subtarget.h"

/* For what no description gives. docs/running.md lists these. */
static const struct {
  Field field;
  const char *value;
} assumed[] = {{FIELD_units, "16"},         {FIELD_clock_mhz, "1500"},
               {FIELD_memory_mib, "8192"},  {FIELD_memory_bus_bits, "256"},
               {FIELD_memory_mtps, "8000"}, {FIELD_host_link_mbps, "12000"}};

static const Record *first_product_of(const gputd_subtarget *st) {
  FOR_EACH_RECORD (record) {
    if (record->kind == RECORD_PRODUCT &&
        gt_record_ancestor(record, st->id.record->kind) == st->id.record)
      return record;
  }
  return NULL;
}

static gputd_status complete(gputd_subtarget *st, gputd_diagnostic *diagnostic) {
  const Record *product = first_product_of(st);
  gputd_status status = GPUTD_OK;
  if (product) {
    TargetId id = st->id;
    id.record = product;
    gt_subtarget_start(st, &id);
    status = gt_subtarget_resolve(st, diagnostic);
  }
  for (size_t i = 0; status == GPUTD_OK && i < COUNT_OF(assumed); i++)
    if (!st->values[assumed[i].field])
      status =
          gputd_subtarget_set(st, gt_fields[assumed[i].field].key, assumed[i].value, diagnostic);
  return status;
}

gputd_status gt_choose_board(const char *target, gputd_subtarget **st,
                             gputd_diagnostic *diagnostic) {
  gputd_subtarget board;
  *st = NULL;
  gputd_status status = gt_subtarget_init(&board, target, NULL, diagnostic);
  if (status == GPUTD_OK)
    status = complete(&board, diagnostic);
  return status == GPUTD_OK ? gt_subtarget_publish(&board, st, diagnostic) : status;
}
