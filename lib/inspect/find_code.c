/* Chooses among the code objects that the readers of binary files come upon. */
#include "inspect/elf_file.h"
#include "object/amdgcn/elf.h"
#include "target/subtarget.h"

#include <stdlib.h>

struct gputd_found_code {
  gputd_artifact artifact;
  const gputd_subtarget *device;
  LIST(const char *) targets;
  LIST(Bytes) objects;
  bool is_in_bundle;
  Bytes best; /* Of the bundle that is being read. */
  unsigned best_rank;
};

/* 0 if the code does not run there. */
static unsigned rank_of(const char *target, gputd_subtarget device) {
  gputd_subtarget code;
  if (gt_subtarget_init(&code, target, NULL, NULL) != GPUTD_OK ||
      gt_set_up_for_code(&device, &code, NULL) != GPUTD_OK)
    return 0;
  return 1 + (code.id.xnack != SETTING_ON) + (code.generic_version ? 0 : 2);
}

static void list_target(gputd_found_code *found, const char *target) {
  for (uint32_t i = 0; i < found->targets.count; i++)
    if (strcmp(found->targets.items[i], target) == 0)
      return;
  LIST_PUSH(&found->artifact.arena, found->targets, target);
}

static void keep_best(gputd_found_code *found) {
  if (!found->best_rank)
    return;
  Arena *arena = &found->artifact.arena;
  Bytes best = found->best;
  best.data = memcpy(arena_alloc(arena, best.size, 1), best.data, best.size);
  LIST_PUSH(arena, found->objects, best);
  found->best_rank = 0;
}

void gt_offer_code(const ElfFile *file) {
  gputd_found_code *found = file->artifact->search;
  const char *target = gt_mc_elf_target_id(&file->artifact->arena, &file->header);
  if (!target) {
    gt_note(file->artifact, "it has code for a processor that is not known");
    return;
  }
  list_target(found, target);
  unsigned rank = found->device ? rank_of(target, *found->device) : 0;
  if (rank > found->best_rank) {
    found->best = file->bytes;
    found->best_rank = rank;
  }
  if (!found->is_in_bundle)
    keep_best(found);
}

void gt_mark_bundle(gputd_artifact *artifact, bool is_inside) {
  if (!artifact->search)
    return;
  artifact->search->is_in_bundle = is_inside;
  keep_best(artifact->search);
}

/* ---- Images whose size is not known ---- */

static size_t elf_size(gputd_artifact *artifact, const uint8_t *image) {
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shentsize != sizeof(Elf64_Shdr) ||
      header.e_machine != EM_AMDGPU)
    gt_refuse(artifact, "the ELF file is not an AMDHSA code object");
  uint64_t end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
  for (size_t i = 0; i < header.e_shnum; i++) {
    Elf64_Shdr section;
    memcpy(&section, image + header.e_shoff + i * sizeof section, sizeof section);
    if (section.sh_type != SHT_NOBITS)
      end = MAX(end, section.sh_offset + section.sh_size);
  }
  return end;
}

/* Unlike starts_with, this reads nothing past the first byte that differs. */
static bool image_starts_with(const void *image, const char *magic) {
  return strncmp(image, magic, strlen(magic)) == 0;
}

static void read_image(gputd_artifact *artifact, const uint8_t *image) {
  if (image_starts_with(image, ELFMAG))
    gt_read_binary(artifact, (Bytes){image, elf_size(artifact, image)}, 0);
  else if (image_starts_with(image, BUNDLE_MAGIC) ||
           image_starts_with(image, COMPRESSED_BUNDLE_MAGIC))
    gt_read_bundle(artifact, (Bytes){image, MIN(PTRDIFF_MAX, UINTPTR_MAX - (uintptr_t)image)}, 0);
  else
    gt_refuse(artifact, "this is neither a code object nor an offload bundle");
}

/* ---- The public functions ---- */

static void require_code(gputd_found_code *found) {
  gputd_artifact *artifact = &found->artifact;
  if (!found->targets.count)
    gt_refuse(artifact, "there is no AMDHSA code object%s%s", artifact->notes.count ? ": " : "",
              artifact->notes.count ? LIST_LAST(artifact->notes) : "");
  if (!found->device || found->objects.count)
    return;
  Text targets = {.arena = &artifact->arena};
  for (uint32_t i = 0; i < found->targets.count; i++)
    gt_text_format(&targets, "%s%s", i ? ", " : "", found->targets.items[i]);
  gt_fail(&artifact->trap, GPUTD_ERROR_UNSUPPORTED, "there is no code for %s, only for %s",
          found->device->target_id, targets.data);
}

static gputd_status search(gputd_found_code *found, Bytes bytes, gputd_diagnostic *diagnostic) {
  gputd_artifact *artifact = &found->artifact;
  artifact->arena.trap = &artifact->trap;
  artifact->search = found;
  if (TRAPPED(&artifact->trap))
    return gt_recover(artifact, diagnostic);
  if (bytes.size == GPUTD_UNKNOWN_SIZE)
    read_image(artifact, bytes.data);
  else if (gt_is_binary(bytes))
    gt_read_binary(artifact, bytes, 0);
  else
    gt_refuse(artifact, "this is not a code object, an offload bundle or a host program");
  require_code(found);
  return GPUTD_OK;
}

gputd_status gputd_find_code(const void *bytes, size_t size, const gputd_subtarget *device,
                             gputd_found_code **found, gputd_diagnostic *diagnostic) {
  *found = calloc(1, sizeof **found);
  if (!*found)
    return gt_diagnose(diagnostic, GPUTD_ERROR_OUT_OF_MEMORY, "out of memory");
  (*found)->device = device;
  gputd_status status = search(*found, (Bytes){bytes, size}, diagnostic);
  if (status != GPUTD_OK) {
    gputd_found_code_destroy(*found);
    *found = NULL;
  }
  return status;
}

void gputd_found_code_destroy(gputd_found_code *found) {
  if (found)
    gt_arena_free(&found->artifact.arena);
  free(found);
}

const void *gputd_found_object(const gputd_found_code *found, size_t index, size_t *size) {
  Bytes object = index < found->objects.count ? found->objects.items[index] : (Bytes){0};
  *size = object.size;
  return object.data;
}

const char *gputd_found_target(const gputd_found_code *found, size_t index) {
  return index < found->targets.count ? found->targets.items[index] : NULL;
}
