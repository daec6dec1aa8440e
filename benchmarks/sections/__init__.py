"""One module a section: `measure(bench)` yields results and `report(results)` gives Markdown."""
