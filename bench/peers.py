"""SQLite FTS5, bm25s and tantivy, each set up as a competent user would.

All stem, drop the same stop words, match any word of the question, and get Chinese as jieba's
words. Their BM25 parameters are their own defaults.
"""

import json
import logging
import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import bm25s
import Stemmer
import tantivy
from bm25s.stopwords import STOPWORDS_CHINESE, STOPWORDS_EN_PLUS

from bench.recall.data import Session

#: What one document is. A session of message documents ranks by its best one.
Unit = Literal["session", "message"]
UNITS: tuple[Unit, ...] = ("session", "message")
LIMIT = 10
_SNIPPET_CHARS = 240
_WORD = re.compile(r"[^\W_]+")


class Found(NamedTuple):
    session: str
    snippet: str | None


class Peer(ABC):
    """An index in ``folder``, which may hold one that was built earlier."""

    #: Whether ``add`` works.
    incremental = True

    def __init__(self, folder: Path, unit: Unit = "message", *, chinese: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.unit, self.chinese = folder, unit, chinese
        self.stop_words = {*STOPWORDS_EN_PLUS, *(STOPWORDS_CHINESE if chinese else ())}
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def build(self, sessions: Iterable[Session]) -> None:
        """Fill an empty index, reading ``sessions`` once."""

    def add(self, session: Session) -> None:
        """Store more messages, of a new session or a known one, and make them searchable."""
        raise NotImplementedError(f"{type(self).__name__} cannot add to an index; build a new one")

    def search(self, question: str, *, snippets: bool = False) -> list[Found]:
        """The ten best sessions."""
        if not (words := self._words(question)):
            return []
        query = self._query(words)
        best = self._best(query)
        shown = self._snippets(query, list(best.values())) if snippets else [None] * len(best)
        return list(map(Found, best, shown))

    def ranking(self, question: str, depth: int) -> list[str]:
        """The session of each of the best documents."""
        words = self._words(question)
        return [session for session, _ in self._top(self._query(words), depth)] if words else []

    def _words(self, question: str) -> list[str]:
        words = _WORD.findall(self._spaced(question).lower())
        return [word for word in dict.fromkeys(words) if word not in self.stop_words]

    def _best(self, query: Any) -> dict[str, Any]:
        """Each session's best document. Asks again when a few sessions hold all the top ones."""
        depth = LIMIT if self.unit == "session" else 10 * LIMIT
        while True:
            best, seen = {}, 0
            for session, document in self._top(query, depth):
                best.setdefault(session, document)
                seen += 1
                if len(best) == LIMIT:
                    return best
            if seen < depth:
                return best
            depth *= 8

    def _spaced(self, text: str) -> str:
        if not self.chinese:
            return text
        import jieba

        jieba.setLogLevel(logging.WARNING)
        return " ".join(jieba.cut_for_search(text))

    def _documents(self, sessions: Iterable[Session]) -> Iterator[tuple[str, str]]:
        for session in sessions:
            texts = [text for _, text in session.messages]
            for text in ["\n".join(texts)] if self.unit == "session" else texts:
                yield session.id, self._spaced(text)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _open(self) -> None: ...

    @abstractmethod
    def _query(self, words: list[str]) -> Any: ...

    @abstractmethod
    def _top(self, query: Any, depth: int) -> Iterable[tuple[str, Any]]:
        """The best matching documents, each after its session's id."""

    @abstractmethod
    def _snippets(self, query: Any, documents: list[Any]) -> list[str]: ...


class Fts5(Peer):
    """FTS5 has no stop list, so stop words are dropped from the question only."""

    def _open(self) -> None:
        self._db = sqlite3.connect(self.folder / "fts5.db")
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE VIRTUAL TABLE IF NOT EXISTS docs "
            "USING fts5(session UNINDEXED, text, tokenize = 'porter unicode61')"
        )

    def close(self) -> None:
        self._db.close()

    def build(self, sessions: Iterable[Session]) -> None:
        self._insert(sessions)
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def add(self, session: Session) -> None:
        self._insert([session])

    def _insert(self, sessions: Iterable[Session]) -> None:
        with self._db:
            self._db.executemany("INSERT INTO docs VALUES (?, ?)", self._documents(sessions))

    def _query(self, words: list[str]) -> str:
        return " OR ".join(f'"{word}"' for word in words)

    def _top(self, query: str, depth: int) -> Iterator[tuple[str, int]]:
        # Asking for the session here would read the stored row of every match.
        ranked = "SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY bm25(docs) LIMIT ?"
        for row in self._db.execute(ranked, (query, depth)).fetchall():
            (session,) = self._db.execute(
                "SELECT session FROM docs WHERE rowid = ?", row
            ).fetchone()
            yield session, row[0]

    def _snippets(self, query: str, documents: list[int]) -> list[str]:
        sql = "SELECT snippet(docs, 1, '', '', '…', 40) FROM docs WHERE docs MATCH ? AND rowid = ?"
        return [self._db.execute(sql, (query, row)).fetchone()[0] for row in documents]


class Bm25s(Peer):
    """bm25s makes no snippets, so one is cut from the text at the first word that matches."""

    incremental = False

    def _open(self) -> None:
        self._stemmer = Stemmer.Stemmer("english")
        self._texts = (self.folder / "texts").open("a+b")
        self._rows_path = self.folder / "rows.json"
        if self._rows_path.exists():
            self._rows = json.loads(self._rows_path.read_bytes())
            self._index = bm25s.BM25.load(self.folder, mmap=True, show_progress=False)

    def close(self) -> None:
        self._texts.close()

    def build(self, sessions: Iterable[Session]) -> None:
        self._rows = []
        tokens = bm25s.tokenize(
            self._stored(sessions),
            # The default drops words of one character, which in Chinese carry meaning.
            token_pattern=_WORD.pattern,
            stopwords=list(self.stop_words),
            stemmer=self._stemmer,
            show_progress=False,
        )
        self._texts.flush()
        self._index = bm25s.BM25()
        self._index.index(tokens, show_progress=False)
        self._index.save(self.folder, show_progress=False)
        self._rows_path.write_text(json.dumps(self._rows))

    def _stored(self, sessions: Iterable[Session]) -> Iterator[str]:
        for session, text in self._documents(sessions):
            self._rows.append((session, self._texts.tell(), self._texts.write(text.encode())))
            yield text

    def _query(self, words: list[str]) -> list[str]:
        return self._stemmer.stemWords(words)

    def _top(self, query: list[str], depth: int) -> list[tuple[str, int]]:
        depth = min(depth, len(self._rows))
        rows, scores = self._index.retrieve([query], k=depth, show_progress=False)
        return [(self._rows[row][0], row) for row in rows[scores > 0].tolist()]

    def _snippets(self, query: list[str], documents: list[int]) -> list[str]:
        pattern, snippets = re.compile("|".join(map(re.escape, query)), re.IGNORECASE), []
        for row in documents:
            _, offset, size = self._rows[row]
            self._texts.seek(offset)
            text = self._texts.read(size).decode()
            match = pattern.search(text)
            start = max(0, match.start() - _SNIPPET_CHARS // 4) if match else 0
            snippets.append(text[start : start + _SNIPPET_CHARS])
        return snippets


class Tantivy(Peer):
    def _open(self) -> None:
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("session", stored=True, tokenizer_name="raw")
        fields.add_text_field("text", stored=True, tokenizer_name="words")
        self._schema = fields.build()
        self._index = tantivy.Index(self._schema, path=str(self.folder))
        analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
            .filter(tantivy.Filter.lowercase())
            .filter(tantivy.Filter.custom_stopword(list(self.stop_words)))
            .filter(tantivy.Filter.stemmer("english"))
        )
        self._index.register_tokenizer("words", analyzer.build())
        self._index.config_reader(reload_policy="manual")
        self._searcher = self._index.searcher()
        self._writer = None

    def close(self) -> None:
        if self._writer:
            self._writer.wait_merging_threads()
            self._writer = None

    def build(self, sessions: Iterable[Session]) -> None:
        self._insert(sessions)
        # Merges belong to the build, and must not run beside the first searches.
        self.close()
        self._reload()

    def add(self, session: Session) -> None:
        self._insert([session])
        self._reload()

    def _insert(self, sessions: Iterable[Session]) -> None:
        # With more threads, the order of documents and so of ties would differ from run to run.
        self._writer = self._writer or self._index.writer(num_threads=1)
        for session, text in self._documents(sessions):
            self._writer.add_document(tantivy.Document(session=session, text=text))
        self._writer.commit()

    def _reload(self) -> None:
        self._index.reload()
        self._searcher = self._index.searcher()

    def _query(self, words: list[str]) -> tantivy.Query:
        return self._index.parse_query(" ".join(words), ["text"])

    def _top(self, query: tantivy.Query, depth: int) -> Iterator[tuple[str, tantivy.Document]]:
        # Counting the matches would stop it from skipping those that cannot reach the top.
        for _, address in self._searcher.search(query, depth, count=False).hits:
            document = self._searcher.doc(address)
            yield document.get_first("session"), document

    def _snippets(self, query: tantivy.Query, documents: list[tantivy.Document]) -> list[str]:
        cutter = tantivy.SnippetGenerator.create(self._searcher, query, self._schema, "text")
        cutter.set_max_num_chars(_SNIPPET_CHARS)
        return [cutter.snippet_from_doc(document).fragment() for document in documents]


PEERS: dict[str, type[Peer]] = {"fts5": Fts5, "bm25s": Bm25s, "tantivy": Tantivy}
