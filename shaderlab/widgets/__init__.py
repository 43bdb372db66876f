"""The workbench and its panes. Python computes; the ES modules beside these files only show."""
