"""Two ways to disturb a flow: `crashes` from outside the operator, and `stumbles` from inside."""
