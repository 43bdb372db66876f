"""The engines that run raster programs, and the traces that look into them."""
