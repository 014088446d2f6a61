"""Turns a profile into plain data."""
