"""From users' files to a report, by way of the `metrics` package."""
