"""The way into the archive.

``sync`` reads hosts' logs and ``importer`` reads files. Each makes an ``arrival``, a redacted
stretch of a session. ``intake`` stores what the ``gate`` allows of it.
"""
