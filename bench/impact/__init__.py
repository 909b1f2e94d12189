"""How complete, exact and fast ``memo_impact`` is."""
