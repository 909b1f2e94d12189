"""The way into the archive.

``sync`` finds the hosts' logs that are due, ``reading`` reads them, and ``importer`` reads files.
Each makes an ``arrival``, a redacted stretch of a session. ``intake`` stores what the ``gate``
allows of it.
"""
