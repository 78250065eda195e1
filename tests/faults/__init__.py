"""`make faults`: numbered records through running copies, while things break around them."""
