"""Traces: every mask and value of a picture, at every step.

The first run (`recorder`) keeps the path and the masks (`history`). That answers all questions
about who ran what (`stops`, `why`, and by way of `follower`, `groups` and `diagram`). Values are
worked out again from checkpoints when they are asked for (`replay`, `values`), and so is trouble
(`nans`, `undefined`, `reason`). `Trace` and `Pixel` put the questions.
"""

from shaderlab.vm.trace.context import Context
from shaderlab.vm.trace.diagram import LaneDiagram, LaneState
from shaderlab.vm.trace.findings import Finding
from shaderlab.vm.trace.groups import Groups, Usage
from shaderlab.vm.trace.lines import Place
from shaderlab.vm.trace.pixel import Pixel
from shaderlab.vm.trace.reason import Reason, looks_wrong
from shaderlab.vm.trace.recorder import time_limit
from shaderlab.vm.trace.stops import Stop
from shaderlab.vm.trace.trace import Masks, Trace

__all__ = [
    "Context",
    "Finding",
    "Groups",
    "LaneDiagram",
    "LaneState",
    "Masks",
    "Pixel",
    "Place",
    "Reason",
    "Stop",
    "Trace",
    "Usage",
    "looks_wrong",
    "time_limit",
]
