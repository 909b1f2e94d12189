"""``python -m memo_plugin.hosts.hook``, which users' hook settings run."""

from memo_plugin.doors.hook import main

if __name__ == "__main__":
    main()
