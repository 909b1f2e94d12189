# For `dsh plugin add`. The bridge finds Python beside the `memo` command;
# `config: {python: ..., home: ...}` on this row overrides that and Memo's home.
- insert:
    - id: memo-plugin
      name: ./bridge.mjs
