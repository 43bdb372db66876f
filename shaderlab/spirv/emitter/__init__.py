"""From the IR to SPIR-V. Start reading in `module`, and go on with `control`."""
