# Placement on a switch tree, a library of its own.
