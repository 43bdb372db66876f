"""The triangle pipeline: from vertices and two raster programs to pixels.

It knows nothing of names, meshes or cameras, which are `shaderlab.scenes`'s. `pipeline.draw` takes
one draw call through these steps, each in the file of that name:

    assembly     which vertices make up each primitive
    vertices     the vertex shader, on every vertex
    widening     a line or a point becomes two triangles
    geometry     each primitive's fate: dropped, culled, cut by `clipping`, or set up to be drawn
    scan         the quads, or blocks, that a triangle may touch
    quads        the pixels of those that it covers
    shading      the varyings, interpolated, and then the fragment shader
    merging      the depth test and blending, in the order of the triangles

`rules` has the arithmetic that they share: snapping, edge functions, weights and depth. Where only
the nearest fragment of a pixel can matter, `visibility` finds that first, and no other is shaded.
`projection` takes vertices to the screen, and `items` runs such a step on a whole list at once.

The JIT finds the same fragments in another order, so that each core has a part of the picture:

    clearing     the framebuffer, made ready meanwhile
    binning      which triangles reach each band of rows
    bands        the pixels that they cover there
    quad_lists   those pixels, in quads, to the fragment shader and on to the picture
"""
