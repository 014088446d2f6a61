"""Samples Python inside Spark's workers and in the driver's script.

It uses the standard library alone and runs on Python 3.8 and newer. The jar holds a copy named
`_sparkflame`, so imports here are relative.
"""
