"""The optimiser. Each pass is a function from a module to a module that draws the same bits."""
