"""Kernels of the kinds that people write in Triton. cases.py launches them."""

import triton
import triton.language as tl


@triton.jit
def axpy(out, x, y, factor, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(out + at, factor * tl.load(x + at, inside) + tl.load(y + at, inside), inside)


@triton.jit
def product_tile(a, b, rows, columns, first, end, m, n, k, SUM: tl.constexpr, STEP: tl.constexpr):
    total = tl.zeros((rows.shape[0], columns.shape[0]), SUM)
    for start in range(first, end, STEP):
        inner = start + tl.arange(0, STEP)
        left = tl.load(a + rows[:, None] * k + inner[None, :],
                       (rows[:, None] < m) & (inner[None, :] < end), 0.0)
        right = tl.load(b + inner[:, None] * n + columns[None, :],
                        (inner[:, None] < end) & (columns[None, :] < n), 0.0)
        total = tl.dot(left, right, total, out_dtype=SUM)
    return total


@triton.jit
def gemm(out, a, b, m, n, k, SUM: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr,
         STEP: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    columns = tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS)
    total = product_tile(a, b, rows, columns, 0, k, m, n, k, SUM, STEP)
    tl.store(out + rows[:, None] * n + columns[None, :], total.to(out.dtype.element_ty),
             (rows[:, None] < m) & (columns[None, :] < n))


@triton.jit
def gemm_split_k(out, a, b, m, n, k, SIDE: tl.constexpr, SHARE: tl.constexpr):
    rows = tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    columns = tl.program_id(1) * SIDE + tl.arange(0, SIDE)
    first = tl.program_id(2) * SHARE
    total = product_tile(a, b, rows, columns, first, min(first + SHARE, k), m, n, k, tl.float32, 32)
    tl.atomic_add(out + rows[:, None] * n + columns[None, :], total,
                  (rows[:, None] < m) & (columns[None, :] < n), sem="relaxed")


@triton.jit
def gemm_scaled(out, a, a_scales, b, b_scales, k, FORMAT: tl.constexpr, SIDE: tl.constexpr,
                STEP: tl.constexpr):
    """Each 32 elements along K share a power of two. FP4 has two elements to a byte."""
    PACKING: tl.constexpr = 2 if FORMAT == "e2m1" else 1
    side = tl.arange(0, SIDE)
    total = tl.zeros((SIDE, SIDE), tl.float32)
    for start in range(0, k, STEP):
        inner = start // PACKING + tl.arange(0, STEP // PACKING)
        scales = side[:, None] * (k // 32) + start // 32 + tl.arange(0, STEP // 32)[None, :]
        left = tl.load(a + side[:, None] * (k // PACKING) + inner[None, :])
        right = tl.load(b + inner[:, None] * SIDE + side[None, :])
        total = tl.dot_scaled(left, tl.load(a_scales + scales), FORMAT,
                              right, tl.load(b_scales + scales), FORMAT, total)
    tl.store(out + side[:, None] * SIDE + side[None, :], total)


@triton.jit
def attention(out, q, k, v, length, scale, CAUSAL: tl.constexpr, ROWS: tl.constexpr,
              STEP: tl.constexpr, WIDTH: tl.constexpr):
    """The softmax is taken a step of keys at a time, and rescaled as its maximum grows."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    across = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)
    queries = tl.load(q + rows[:, None] * WIDTH + across[None, :], rows[:, None] < length, 0.0)
    peak = tl.full((ROWS,), float("-inf"), tl.float32)
    weight = tl.zeros((ROWS,), tl.float32)
    total = tl.zeros((ROWS, WIDTH), tl.float32)
    for start in range(0, length, STEP):
        seen = start + tl.arange(0, STEP)
        place = seen[:, None] * WIDTH + across[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + place, seen[:, None] < length, 0.0))) * scale
        counts = seen[None, :] < length
        if CAUSAL:
            counts &= seen[None, :] <= rows[:, None]
        scores = tl.where(counts, scores, float("-inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        shares, fading = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        values = tl.load(v + place, seen[:, None] < length, 0.0)
        total = tl.dot(shares.to(values.dtype), values, total * fading[:, None])
        weight = weight * fading + tl.sum(shares, 1)
        peak = higher
    tl.store(out + rows[:, None] * WIDTH + across[None, :],
             (total / weight[:, None]).to(out.dtype.element_ty), rows[:, None] < length)


@triton.jit
def softmax(out, x, width, BLOCK: tl.constexpr):
    across = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + across
    row = tl.load(x + at, across < width, float("-inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + at, powers / tl.sum(powers), across < width)


@triton.jit
def layer_norm(out, x, gain, bias, width, BLOCK: tl.constexpr):
    across = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * width + across, across < width
    row = tl.load(x + at, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row) / width, 0.0)
    normal = centred / tl.sqrt(tl.sum(centred * centred) / width + 1e-5)
    tl.store(out + at, normal * tl.load(gain + across, inside) + tl.load(bias + across, inside),
             inside)


@triton.jit
def rms_norm(out, x, gain, width, BLOCK: tl.constexpr):
    first = tl.program_id(0) * width
    squares = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, width, BLOCK):
        across = start + tl.arange(0, BLOCK)
        part = tl.load(x + first + across, across < width, 0.0).to(tl.float32)
        squares += part * part
    factor = tl.rsqrt(tl.sum(squares) / width + 1e-5)
    for start in range(0, width, BLOCK):
        across = start + tl.arange(0, BLOCK)
        part = tl.load(x + first + across, across < width, cache_modifier=".cg").to(tl.float32)
        tl.store(out + first + across, part * factor * tl.load(gain + across, across < width),
                 across < width, cache_modifier=".cs")


@triton.jit
def gated_activation(out, x, gate, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value, opening = tl.load(x + at), tl.load(gate + at)
    tl.store(out + at, 0.5 * value * (1 + tl.erf(value * 0.70710678)) * tl.sigmoid(opening)
             + tl.sin(opening) + tl.log(1 + value * value))


@triton.jit
def row_argmax(out, x, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    tile = tl.load(x + rows[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :])
    tl.store(out + rows, tl.argmax(tile, 1))


@triton.jit
def column_sums(out, x, height, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    rows, across = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, WIDTH)
    tile = tl.load(x + rows[:, None] * WIDTH + across[None, :], rows[:, None] < height, 0.0)
    tl.atomic_add(out + across, tl.sum(tile, 0).to(out.dtype.element_ty))


@triton.jit
def prefix_sums(out, x, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.cumsum(tl.load(x + at), 0))


@triton.jit
def sort_rows(out, x, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.sort(tl.load(x + at)))


@triton.jit
def bin_statistics(out, x, count, BINS: tl.constexpr, BLOCK: tl.constexpr):
    """For each remainder: how many values have it, the largest, and all their bits."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at, at < count, 0)
    bins = out + (value & (BINS - 1))
    tl.atomic_add(bins, 1, at < count, sem="relaxed")
    tl.atomic_max(bins + BINS, value, at < count, sem="relaxed")
    tl.atomic_or(bins + 2 * BINS, value, at < count)


@triton.jit
def locked_sum(out, lock, x, BLOCK: tl.constexpr):
    across = tl.arange(0, BLOCK)
    part = tl.load(x + tl.program_id(0) * BLOCK + across)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(out + across, tl.load(out + across) + part)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@triton.jit
def convert(out, x, factor, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, (tl.load(x + at).to(tl.float32) * factor).to(out.dtype.element_ty))


@triton.jit
def random_bits(out, seed, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.randint(seed, at))


@triton.jit
def transpose(out, x, height, width, SIDE: tl.constexpr):
    rows = tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    columns = tl.program_id(1) * SIDE + tl.arange(0, SIDE)
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    tile = tl.load(x + rows[:, None] * width + columns[None, :], inside)
    tl.store(out + columns[:, None] * height + rows[None, :], tl.trans(tile), tl.trans(inside))


@triton.jit
def embedding(out, table, indices, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    rows, across = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, WIDTH)
    found = tl.load(table + tl.load(indices + rows)[:, None] * WIDTH + across[None, :])
    tl.store(out + rows[:, None] * WIDTH + across[None, :], found)


@triton.jit
def gather(out, x, indices, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(out + at, tl.gather(tl.load(x + at), tl.load(indices + at), 0))
