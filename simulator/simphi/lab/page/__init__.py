"""The parts of the lab's page that take input, as NiceGUI elements."""
