"""Exercises that check themselves, and their release to students.

A `sheet` has one method for each kind of check. While a teacher's notebook is being released, a
check records its target; after that, it marks an answer against the target and gives a `verdict`,
which `feedback` shows.
"""

from shaderlab.exercises.sheet import Exercises
from shaderlab.exercises.verdict import ExerciseError, NotYetError

__all__ = ["ExerciseError", "Exercises", "NotYetError"]
