"""Stages as static HTML, which shows wherever a notebook does: no kernel and no script."""

from shaderlab.views.page import STYLE, stage_html

__all__ = ["STYLE", "stage_html"]
