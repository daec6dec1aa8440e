"""`sat serve`: the home page, its queue of jobs, and the HTTP API."""
