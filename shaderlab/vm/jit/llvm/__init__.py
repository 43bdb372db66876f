"""The JIT's target: native code by way of LLVM.

`assembly` prints a graph inside the frame of `kernel.ll`, with help from `instructions`, `memory`
and `writer`. For AVX2, `registers` prints the arithmetic in the order that `scheduling` picks.
`kernels` gets it compiled in the background by `native`, and `launch` runs it as `plans` says.
"""
