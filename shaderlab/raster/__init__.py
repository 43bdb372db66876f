"""The raster program: a flat list of ops on slots and lane masks, in the manner of Skia."""
