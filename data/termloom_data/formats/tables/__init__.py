"""Tables: delimited text, workbooks, JSON and Parquet."""
