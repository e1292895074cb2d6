"""Events over ZeroMQ, and the journal that makes delivery reliable."""
