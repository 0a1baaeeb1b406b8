"""The file layouts, and the reads of them, on which Spark and lakescan are compared."""
