"""Running the pipeline: threads, working state, folders of recordings and clusters."""
