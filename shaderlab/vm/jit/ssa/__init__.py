"""From a raster program to a graph of lane primitives in SSA form, for any target.

`blocks` cuts the program into basic blocks. `construction` runs each once on the `symbolic`
machine, which adds `nodes` to a `graph`, and joins the paths with phis. `tidy` trims the result.

Two passes then save work that pixels share. `tables` takes out of loops what all of them share.
`cells` finds what neighbours share, and `memos` has that remembered.
"""
