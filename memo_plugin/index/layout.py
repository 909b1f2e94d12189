"""The version of the segments' layout, which is checked without loading their code."""

VERSION = 3
