"""The aligner. `pipeline.run_alignment` lists its stages."""
