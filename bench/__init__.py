"""Speed, cost and quality measurements. Run from a checkout."""
