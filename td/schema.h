/* The schema of the hardware tables, and the words that their rows are written in.
 *
 * As in TableGen, a record derives from an earlier one and says only what it adds or changes:
 *
 *   PROCESSOR(gfx1101, "gfx1101", IS(GFX11_0),
 *     HAS(FEATURE_GFX11_FULL_VGPRS),
 *     FACTS(LET(l2_bytes, MIB(4), ROCM_SPECS)))
 *
 * A subtarget takes the features of its record and of every base, closed under implication. It
 * then applies their facts, from the family down, so the last word wins. Each fact names its own
 * source, and some sources are marked as estimates. */
#ifndef GPUTD_TD_SCHEMA_H
#define GPUTD_TD_SCHEMA_H

#include "support/util.h"
#include "td/choices.h"

/* The enumerators. In each list, 0 means none. */

typedef enum {
  NO_FEATURE,
#define FEATURE(id, ...) id,
#include "td/features.def"
#undef FEATURE
  NUM_FEATURES
} Feature;

typedef enum {
  NO_FIELD,
#define FIELD(member, ...) FIELD_##member,
#include "td/fields.def"
  NUM_FIELDS
} Field;

typedef enum {
  NO_SOURCE,
#define SOURCE(id, ...) SOURCE_##id,
#include "td/sources.def"
#undef SOURCE
  NUM_SOURCES
} Source;

typedef enum {
  RECORD_CLASS = 1,    /* What several records share. Nobody can name it. */
  RECORD_ARCHITECTURE, /* A class with a public name, such as RDNA3. */
  RECORD_PROCESSOR,    /* What a compiler targets. */
  RECORD_CHIP,         /* One die of a processor that has several. */
  RECORD_PRODUCT       /* What people buy: a chip, with its units, clock and memory. */
} RecordKind;

#define CLASS(id, ...) RECORD(id, RECORD_CLASS, NULL, __VA_ARGS__)
#define ARCHITECTURE(id, name, ...) RECORD(id, RECORD_ARCHITECTURE, name, __VA_ARGS__)
#define PROCESSOR(id, name, ...) RECORD(id, RECORD_PROCESSOR, name, __VA_ARGS__)
#define CHIP(id, name, ...) RECORD(id, RECORD_CHIP, name, __VA_ARGS__)

/* Nothing derives from a product, so products have no enumerators. They follow in the table. */
typedef enum {
  NO_RECORD,
#define RECORD(id, ...) DEF_##id,
#include "td/processors.def"
#undef RECORD
  FIRST_PRODUCT
} RecordId;

/* The rows. */

typedef struct SourceDesc {
  const char *citation;
  bool is_estimate;
} SourceDesc;

typedef struct FeatureDesc {
  const char *name, *description;
  const char *aliases;     /* A list of names, or NULL. */
  const uint16_t *implies; /* Ends in NO_FEATURE, or is NULL. */
  uint8_t families;        /* A bit for each Family that knows it. 0 means amdgcn alone. */
} FeatureDesc;

typedef struct Fact {
  uint8_t field, source;
  uint16_t condition; /* The fact holds only with this feature, if it is not NO_FEATURE. */
  uint32_t value;
} Fact;

typedef struct Record {
  const char *name;
  const char *aliases;      /* A list of names, or NULL. */
  const uint16_t *features; /* Ends in NO_FEATURE, or is NULL. */
  const Fact *facts;        /* Ends in NO_FIELD, or is NULL. */
  uint16_t base;
  uint8_t kind;
} Record;

/* Where one class of instruction runs. How long it takes follows from the described rates. */
typedef struct Route {
  uint8_t pipe;       /* NO_PIPE if the hardware has nothing for the class. */
  uint8_t slots;      /* A bit for each slot of an issue group that can hold it. */
  bool takes_all;     /* It fills all of those slots at once. */
  uint8_t other_pipe; /* A second pipe that serves as well, or NO_PIPE. */
} Route;

typedef struct Pipeline {
  uint8_t num_slots; /* The most instructions of one wave that issue together. */
  Route routes[NUM_SCHED_CLASSES];
} Pipeline;

/* The words of a row. */

#define IS(id) .base = DEF_##id
#define HAS(...) .features = ((const uint16_t[]){__VA_ARGS__, NO_FEATURE})
#define IMPLIES(...) .implies = ((const uint16_t[]){__VA_ARGS__, NO_FEATURE})
#define FACTS(...) .facts = ((const Fact[]){__VA_ARGS__, {0}})
#define LET(field, value, source) {FIELD_##field, SOURCE_##source, NO_FEATURE, value}
#define LET_IF(feature, field, value, source) {FIELD_##field, SOURCE_##source, feature, value}

/* Other names, as in ALIASES("navi31", "plum bonito"). A list of names is one string, in which
 * each name ends in a NUL, so that the tables need few relocations. */
#define ALIASES(...) .aliases = JOIN_NAMES(__VA_ARGS__, "", "", "", "", "", "", "", "", "", "", "")
/* An eleventh name does not compile. */
#define JOIN_NAMES(a, b, c, d, e, f, g, h, i, j, excess, ...)                                      \
  &(a "\0" b "\0" c "\0" d "\0" e "\0" f "\0" g "\0" h "\0" i "\0" j                               \
      "\0")[sizeof(char[sizeof(excess) == 1 ? 1 : -1]) - 1]

#define KIB(count) (1024U * (count))
#define MIB(count) (1024U * KIB(count))
/* A ratio of 0 means that the hardware lacks the operation. */
#define RATIO(numerator, denominator) ((uint32_t)(numerator) << 16 | (denominator))
/* As the kernel driver numbers AMD's processors. NVIDIA's compute capabilities use it too. */
#define VERSION(major, minor, stepping) (10000 * (major) + 100 * (minor) + (stepping))
#define FAMILY_BIT(family) (1U << (family))

#define BOARD(count, megahertz, source) LET(units, count, source), LET(clock_mhz, megahertz, source)
#define CAPACITY(gibibytes, source) LET(memory_mib, 1024 * (gibibytes), source)
#define MEMORY(bits, megatransfers, source)                                                        \
  LET(memory_bus_bits, bits, source), LET(memory_mtps, megatransfers, source)

#endif
