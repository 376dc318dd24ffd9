"""The instructions that the modelled compiler emits, and the core that issues them."""
