"""From SPIR-V back to the IR. Start reading in `module`, and go on with `structure`."""
