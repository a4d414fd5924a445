#include "target/tables.h"

const Terms gt_terms[NUM_FAMILIES] = {
#define TERMS(family, ...) [family] = {__VA_ARGS__},
#include "td/terms.def"
};

const FeatureDesc gt_features[NUM_FEATURES] = {
#define FEATURE(id, feature_name, ...) [id] = {.name = (feature_name), .description = __VA_ARGS__},
#include "td/features.def"
};

#define AS_NAME(id, spelling) spelling "\0"
#define ONE_OF(list) .type = VALUE_CHOICE, .choices = "none\0" list(AS_NAME)
#define COUNT(low, high) .type = VALUE_COUNT, .min = (low), .max = (high)
#define POWER_OF_TWO(low, high) .type = VALUE_POWER_OF_TWO, .min = (low), .max = (high)
#define BYTES(low, high) .type = VALUE_BYTES, .min = (low), .max = (high)
#define CYCLES(low) COUNT(low, 10000)
#define A_FLAG .type = VALUE_FLAG, .max = 1
#define A_RATIO .type = VALUE_RATIO
#define A_VERSION .type = VALUE_VERSION
#define A_PROCESSOR .type = VALUE_PROCESSOR

const FieldDesc gt_fields[NUM_FIELDS] = {
#define FIELD(member, field_key, field_type, text, field_flags)                                    \
  [FIELD_##                                                                                        \
      member] = {.key = (field_key), .description = (text), .flags = (field_flags), field_type},
#include "td/fields.def"
};

const char gt_pipe_names[] = "none\0" PIPES(AS_NAME);

enum { IS_FACT, IS_ESTIMATE };

const SourceDesc gt_sources[NUM_SOURCES] = {
#define SOURCE(id, certainty, citation) [SOURCE_##id] = {citation, IS_##certainty == IS_ESTIMATE},
#include "td/sources.def"
};

const Pipeline gt_pipelines[NUM_PIPELINES] = {
#define PIPELINE(id, slots, ...) [id] = {.num_slots = (slots), .routes = {__VA_ARGS__}},
#include "td/pipelines.def"
};

const Record gt_records[] = {
    {0},
#define RECORD(id, record_kind, record_name, ...)                                                  \
  {.name = (record_name), .kind = (record_kind), __VA_ARGS__},
#define PRODUCT(name, ...) RECORD(, RECORD_PRODUCT, name, __VA_ARGS__)
#include "td/processors.def"
#include "td/products.def"
};

const unsigned gt_num_records = COUNT_OF(gt_records);

const Record *gt_record_ancestor(const Record *record, RecordKind kind) {
  while (record && record->kind != kind)
    record = base_of(record);
  return record;
}

uint32_t gt_record_value(const Record *record, Field field) {
  for (; record; record = base_of(record)) {
    for (const Fact *fact = record->facts; fact && fact->field; fact++) {
      if (fact->field == field && !fact->condition)
        return fact->value;
    }
  }
  return 0;
}

const char *gt_name_at(const char *list, unsigned index) {
  for (; index > 0; index--)
    list += strlen(list) + 1;
  return list;
}
