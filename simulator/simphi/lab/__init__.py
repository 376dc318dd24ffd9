"""The live lab: one local page on which a scenario is edited, run and explained."""
