"""What can be searched."""

from typing import Literal

Kind = Literal["history", "code", "commands", "documents"]
