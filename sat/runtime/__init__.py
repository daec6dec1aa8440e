"""Where stages run: the workers, and the working state that lets a job resume."""
