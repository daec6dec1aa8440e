"""Many recordings to files: the plan, the outputs and the report, here or on Ray."""
