"""Arrays, files, errors and parallel execution. Nothing here depends on the rest of the package."""
