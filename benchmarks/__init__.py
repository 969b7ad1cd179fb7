"""Speed, memory and accuracy beside the peers. `python -m benchmarks` runs them; docs/benchmarks.md has the results."""
