"""Links and what is made from them: files, metrics and reports."""
