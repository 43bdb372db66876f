"""The debugger's panes: one pixel of a trace, stepped forwards and backwards."""

from shaderlab.widgets.debugger.widget import Debugger

__all__ = ["Debugger"]
