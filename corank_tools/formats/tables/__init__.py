"""The importer of CSV, TSV and xlsx tables."""
