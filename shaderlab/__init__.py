"""A workbench for learning how shaders are compiled and run."""
