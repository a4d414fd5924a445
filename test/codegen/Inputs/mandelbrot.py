"""docs/examples/shade/mandelbrot.shade on the host, with every operation rounded to a float."""

import struct
import sys


def f(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def channel(t, phase):
    wave = abs(f(f(t + f(phase)) % 1 * 2 - 1))
    return int(f(f(f(wave * wave) * f(3 - 2 * wave)) * 255))


def colour(u, v):
    x, y = cx, cy = f(f(u * f(2.6)) - 2), f(f(v * f(2.6)) - f(1.3))
    for i in range(48):
        x, y = f(f(f(x * x) - f(y * y)) + cx), f(f(2 * x * y) + cy)
        if f(f(x * x) + f(y * y)) > 4:
            return [channel(f(i / 24), phase) for phase in (0.5, 0.6, 0.75)]
    return [0, 0, 0]


side = int(sys.argv[1])
pixels = [byte for row in range(side) for column in range(side)
          for byte in colour(f(column / side), f(row / side))]
sys.stdout.buffer.write(f"P6\n{side} {side}\n255\n".encode() + bytes(pixels))
