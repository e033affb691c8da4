"""Benchmarks. Run `PYTHONPATH=tests python -m bench FOLDER` from the checkout."""
