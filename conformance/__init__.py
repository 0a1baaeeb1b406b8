"""Compares lakescan's predictions with what the real engines do."""
