"""Many runs of one scenario, here or on other computers."""
