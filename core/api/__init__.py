"""The table of jobs, options and reports, and the code that is generated from it."""
