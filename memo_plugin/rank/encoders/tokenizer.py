"""Turns text into the numbers of a model's tokens."""

from tokenizers import Tokenizer

from memo_plugin.rank.encoders.model_files import ModelFiles
from memo_plugin.text.unicode import clean


class Tokens:
    """One model's tokenizer, without the special tokens, padding or truncation."""

    def __init__(self, files: ModelFiles) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
        except (OSError, ValueError):
            raise files.damaged(files.tokenizer) from None

    def of(self, text: str) -> list[int]:
        whole = clean(text)  # a lone surrogate would be refused
        encoding = self._tokenizer.encode(
            whole, add_special_tokens=False, padding=None, truncation=None
        )
        return list(encoding.ids)
