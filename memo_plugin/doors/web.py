"""What the doors that listen on a port share."""

import secrets


def is_secret(given: str | None, secret: str) -> bool:
    """Compare in constant time, so that the delay tells nothing of the secret."""
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())
