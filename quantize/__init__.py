"""Train float models and quantise them for the core. The only package that imports torch."""
