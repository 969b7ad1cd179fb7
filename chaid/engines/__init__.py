"""Samples that need not fit in memory: files, DuckDB relations and Spark frames, read a batch at a time.

A source gives `Batches`, which can only be mapped, stored and folded into a small summary. Everything else is written
once on those three: `learning` finds the schema, and `sample` codes the rows once and counts the codes at each level.
"""
