"""Locating with one vector sensor: accuracy, counting, and the paper's Tables 4 and 5 and Figures 5 to 8."""
