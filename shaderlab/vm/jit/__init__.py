"""The JIT: turns a raster program into native vector code.

`recorder` runs the program once on symbolic lanes, block by block (`flow`), which leaves a `graph`
of primitives with no slots or copies in it. `tidy` trims that, `assembly` prints it as LLVM's
text inside `kernel.ll`, `native` has LLVM compile it, and `launch` runs it on all the cores.
"""
