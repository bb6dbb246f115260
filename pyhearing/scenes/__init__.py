"""Simulated rooms, the corpora that fill them, and scores."""
