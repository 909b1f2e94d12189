"""``python -m memo_plugin.hosts.dsh``, which users' copies of the bridge run."""

from memo_plugin.dsh.server import main

if __name__ == "__main__":
    main()
