"""The colours of the plots. Most are Okabe and Ito's, which colour-blind readers can tell apart."""

ACTIVE, CONDITION, LOOP, RETURN = "#009e73", "#e69f00", "#0072b2", "#cc79a7"
LIT = "#a3ebcf"
"""For lanes that are on, beside lanes in the colour of the mask that holds them off."""
IDLE = "#555a66"
NAN, INFINITY = "#ff00ff", "#d55e00"
ABSENT = "#b4b4b4"
"""For a pixel that has no value, as it never ran the line."""

CHANNELS = {"red": "#d55e00", "green": "#009e73", "blue": "#0072b2", "alpha": "#555555"}
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#555555")
DASHES = ("-", "--", "-.", ":")
"""Lines differ in these as well as in colour."""

AMOUNT, SIGNED, SHARE = "viridis", "PuOr_r", "cividis"
"""Colour maps: for magnitudes, for values on both sides of zero, and for shares from 0 to 1."""
