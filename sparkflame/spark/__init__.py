"""Starts and steers Spark."""
