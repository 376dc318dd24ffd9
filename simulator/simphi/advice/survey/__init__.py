"""The survey of every loop, which `simphi advise` prints."""
