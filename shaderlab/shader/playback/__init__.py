"""Draws frames.

A `Plan` orders the passes of a picture. A `Player` runs each, as a `RenderPass`, on an engine, and
keeps their `buffers` from frame to frame. A `Timeline` drives a player at a steady rate, and
takes the short way, a `Repeat`, where frames are light.
"""
