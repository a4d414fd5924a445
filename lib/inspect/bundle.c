/* Clang's offload bundles. Source: Clang's documentation, "Clang Offload Bundler". */
#include "inspect/artifact.h"

#include <stdlib.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { METHOD_ZLIB, METHOD_ZSTD };
enum { NEWEST_COMPRESSED_VERSION = 3, HASH_BYTES = 8 };
/* The best that zlib can do. Only a small bundle, which may be mostly padding, can pass it. */
enum { MAX_RATIO = 1032, ANY_RATIO_MIB = 64 };

typedef struct Cursor {
  gputd_artifact *artifact;
  Bytes bundle;
  uint64_t offset;
} Cursor;

static Bytes take(Cursor *cursor, uint64_t size) {
  Bytes part =
      gt_subrange(cursor->artifact, cursor->bundle, cursor->offset, size, "the offload bundle");
  cursor->offset += size;
  return part;
}

static uint64_t take_number(Cursor *cursor, unsigned size) {
  return gt_little_endian(take(cursor, size));
}

/* These return the number of bytes that the bundle takes. */

static size_t read_plain(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  Cursor cursor = {artifact, bytes, strlen(BUNDLE_MAGIC)};
  uint64_t end = 0;
  gt_mark_bundle(artifact, true);
  for (uint64_t left = take_number(&cursor, 8); left > 0; left--) {
    uint64_t offset = take_number(&cursor, 8);
    uint64_t size = take_number(&cursor, 8);
    Bytes id = take(&cursor, take_number(&cursor, 8));
    if (size == 0)
      continue;
    Bytes entry = gt_subrange(artifact, bytes, offset, size, "the offload bundle");
    end = MAX(end, offset + size);
    if (starts_with(id, "host-"))
      continue;
    if (gt_is_binary(entry))
      gt_read_binary(artifact, entry, depth + 1);
    else
      gt_note(artifact, "its entry '%.*s' is not a code object", (int)MIN(id.size, 200),
              (const char *)id.data);
  }
  gt_mark_bundle(artifact, false);
  return MAX(end, cursor.offset);
}

static _Noreturn void cannot_decompress(gputd_artifact *artifact, const char *why) {
  gt_refuse(artifact, "the compressed offload bundle is cut short or damaged: %s", why);
}

static uint8_t *make_room(gputd_artifact *artifact, size_t packed_size, size_t size) {
  if (size > (size_t)ANY_RATIO_MIB << 20 && size / MAX_RATIO > packed_size)
    gt_fail(&artifact->trap, GPUTD_ERROR_LIMIT,
            "a compressed offload bundle of %zu bytes would expand to %zu; past %d MiB, the limit "
            "is %d times its size",
            packed_size, size, ANY_RATIO_MIB, MAX_RATIO);
  return gt_hold(artifact, malloc(size), free);
}

/* These hold the `size` bytes that they make, and return how many they consumed. */

static size_t expand_zstd(gputd_artifact *artifact, Bytes packed, size_t size, Bytes *plain) {
  size_t consumed = ZSTD_findFrameCompressedSize(packed.data, packed.size);
  if (ZSTD_isError(consumed))
    cannot_decompress(artifact, ZSTD_getErrorName(consumed));
  if (ZSTD_getFrameContentSize(packed.data, consumed) != size)
    cannot_decompress(artifact, "its sizes disagree");
  uint8_t *data = make_room(artifact, consumed, size);
  size_t made = ZSTD_decompress(data, size, packed.data, consumed);
  if (ZSTD_isError(made))
    cannot_decompress(artifact, ZSTD_getErrorName(made));
  *plain = (Bytes){data, made};
  return consumed;
}

static size_t expand_zlib(gputd_artifact *artifact, Bytes packed, size_t size, Bytes *plain) {
  uint8_t *data = make_room(artifact, packed.size, size);
  uLongf made = size;
  uLong consumed = packed.size;
  int status = uncompress2(data, &made, packed.data, &consumed);
  if (status != Z_OK)
    cannot_decompress(artifact, zError(status));
  *plain = (Bytes){data, made};
  return consumed;
}

static size_t read_compressed(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  Cursor cursor = {artifact, bytes, strlen(COMPRESSED_BUNDLE_MAGIC)};
  unsigned version = (unsigned)take_number(&cursor, 2);
  unsigned method = (unsigned)take_number(&cursor, 2);
  if (version < 1 || version > NEWEST_COMPRESSED_VERSION || method > METHOD_ZSTD)
    gt_fail(&artifact->trap, GPUTD_ERROR_UNSUPPORTED,
            "a compressed offload bundle of unknown version %u or method %u", version, method);
  /* Version 2 added the total size, which the stream itself also tells; version 3 widened both. */
  unsigned size_bytes = version >= 3 ? 8 : 4;
  take(&cursor, version >= 2 ? size_bytes : 0);
  uint64_t size = take_number(&cursor, size_bytes);
  take(&cursor, HASH_BYTES);
  if (size < strlen(BUNDLE_MAGIC))
    cannot_decompress(artifact, "it is too small");

  Bytes packed = {bytes.data + cursor.offset, bytes.size - cursor.offset};
  Bytes plain;
  size_t consumed = method == METHOD_ZSTD ? expand_zstd(artifact, packed, size, &plain)
                                          : expand_zlib(artifact, packed, size, &plain);
  if (starts_with(plain, BUNDLE_MAGIC))
    read_plain(artifact, plain, depth);
  else if (!artifact->search)
    gt_read_text(artifact, plain); /* Bundled assembly. */
  gt_release_last(artifact);
  return cursor.offset + consumed;
}

size_t gt_read_bundle(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  if (starts_with(bytes, COMPRESSED_BUNDLE_MAGIC))
    return read_compressed(artifact, bytes, depth);
  if (!starts_with(bytes, BUNDLE_MAGIC))
    gt_refuse(artifact, "damaged or unknown data stands where an offload bundle should");
  return read_plain(artifact, bytes, depth);
}

/* A linker joins the bundle of each translation unit, with zeros between them. */
void gt_read_bundles(gputd_artifact *artifact, Bytes bytes, unsigned depth) {
  if (bytes.size == 0)
    gt_note(artifact, "its .hip_fatbin section is empty, as in a file of debug information");
  while (bytes.size > 0) {
    size_t taken = bytes.data[0] ? gt_read_bundle(artifact, bytes, depth) : 1;
    bytes = (Bytes){bytes.data + taken, bytes.size - taken};
  }
}
