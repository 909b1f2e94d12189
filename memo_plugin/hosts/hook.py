"""``python -m memo_plugin.hosts.hook``, which users' hook settings run."""

from memo_plugin.startup import uncollected

if __name__ == "__main__":
    with uncollected():
        from memo_plugin.hooks.process import main

    main()
