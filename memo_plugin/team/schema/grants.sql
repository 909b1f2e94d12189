-- All that members may do. It is no step: each `init` runs it, since a restore may lack the grants.
REVOKE ALL ON SCHEMA memo FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA memo FROM PUBLIC;
REVOKE ALL ON ALL FUNCTIONS IN SCHEMA memo FROM PUBLIC;
GRANT USAGE ON SCHEMA memo TO PUBLIC;
GRANT SELECT ON memo.version, memo.teams, memo.members, memo.projects, memo.items, memo.withheld
TO PUBLIC;
GRANT EXECUTE ON FUNCTION
    memo.my_team, memo.put, memo.withdraw, memo.changes, memo.withhold, memo.receipts, memo.redeem
TO PUBLIC;
