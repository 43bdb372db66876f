"""The structured, typed SSA form that every language is lowered to."""
