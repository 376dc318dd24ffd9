"""What the lab shows of a result, as HTML. Templates escape every text that goes into it."""
