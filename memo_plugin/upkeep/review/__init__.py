"""A queue of what needs a person's judgement: list its items, and act on one."""

from memo_plugin.upkeep.review.acts import act
from memo_plugin.upkeep.review.queue import item, items

__all__ = ["act", "item", "items"]
