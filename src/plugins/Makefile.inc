# The queue plugins and the library that they share. See link.mk.
