"""Writers of tables and linked data, and atomic replacement of output files."""
